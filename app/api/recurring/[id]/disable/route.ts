import { route } from "@/server/http/route";
import { disableSchedule } from "@/server/rest/schedules";

export const POST = route(disableSchedule);
