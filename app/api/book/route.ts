import { route } from "@/server/http/route";
import { listBook } from "@/server/rest/book";

export const GET = route(listBook);
