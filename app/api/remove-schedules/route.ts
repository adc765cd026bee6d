import { route } from "@/server/http/route";
import { removeSchedules } from "@/server/rest/schedules";

export const POST = route(removeSchedules);
