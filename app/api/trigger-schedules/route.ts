import { route } from "@/server/http/route";
import { triggerSchedules } from "@/server/rest/selections";

export const POST = route(triggerSchedules);
