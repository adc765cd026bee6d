import { route } from "@/server/http/route";
import { listHistory } from "@/server/rest/schedules";

export const GET = route(listHistory);
