import { route } from "@/server/http/route";
import { listSchedules } from "@/server/rest/schedules";

export const GET = route(listSchedules);
