import { route } from "@/server/http/route";
import { triggerSchedule } from "@/server/rest/schedules";

export const POST = route(triggerSchedule);
