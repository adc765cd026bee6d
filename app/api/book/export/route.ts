import { route } from "@/server/http/route";
import { exportBook } from "@/server/rest/book";

export const GET = route(exportBook);
