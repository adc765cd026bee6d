import { route } from "@/server/http/route";
import { getSchedule, putSchedule, removeSchedule } from "@/server/rest/schedules";

export const GET = route(getSchedule);
export const PUT = route(putSchedule);
export const DELETE = route(removeSchedule);
