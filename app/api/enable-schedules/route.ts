import { route } from "@/server/http/route";
import { enableSchedules } from "@/server/rest/selections";

export const POST = route(enableSchedules);
