import { route } from "@/server/http/route";
import { getTimeline } from "@/server/rest/schedules";

export const GET = route(getTimeline);
