import { route } from "@/server/http/route";
import { explainTick } from "@/server/rest/book";

export const GET = route(explainTick);
