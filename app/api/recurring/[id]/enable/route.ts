import { route } from "@/server/http/route";
import { enableSchedule } from "@/server/rest/schedules";

export const POST = route(enableSchedule);
