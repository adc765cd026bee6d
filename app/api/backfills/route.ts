import { route } from "@/server/http/route";
import { listBackfills } from "@/server/rest/book";

export const GET = route(listBackfills);
