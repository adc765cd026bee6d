import { route } from "@/server/http/route";
import { listCalendars } from "@/server/rest/calendars";

export const GET = route(listCalendars);
