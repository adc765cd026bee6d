import { route } from "@/server/http/route";
import { rotatePingUrl } from "@/server/rest/schedules";

export const POST = route(rotatePingUrl);
