import { route } from "@/server/http/route";
import { disableSchedules } from "@/server/rest/selections";

export const POST = route(disableSchedules);
