import { route } from "@/server/http/route";
import { getBackfill } from "@/server/rest/book";

export const GET = route(getBackfill);
