import { route } from "@/server/http/route";
import { getMetrics } from "@/server/rest/system";

export const GET = route(getMetrics);
