import { route } from "@/server/http/route";
import { replayTick } from "@/server/rest/schedules";

export const POST = route(replayTick);
