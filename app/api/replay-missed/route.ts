import { route } from "@/server/http/route";
import { replayMissed } from "@/server/rest/selections";

export const POST = route(replayMissed);
