import { route } from "@/server/http/route";
import { previewSchedule } from "@/server/rest/schedules";

export const POST = route(previewSchedule);
