import { route } from "@/server/http/route";
import { beginBackfill } from "@/server/rest/book";

export const POST = route(beginBackfill);
