import { route } from "@/server/http/route";
import { getCalendar, putCalendar, removeCalendar } from "@/server/rest/calendars";

export const GET = route(getCalendar);
export const PUT = route(putCalendar);
export const DELETE = route(removeCalendar);
