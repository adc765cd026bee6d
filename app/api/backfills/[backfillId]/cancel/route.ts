import { route } from "@/server/http/route";
import { cancelBackfill } from "@/server/rest/book";

export const POST = route(cancelBackfill);
