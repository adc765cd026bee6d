import { route } from "@/server/http/route";
import { putOverride, removeOverride } from "@/server/rest/schedules";

export const PUT = route(putOverride);
export const DELETE = route(removeOverride);
