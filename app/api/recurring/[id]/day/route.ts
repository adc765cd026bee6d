import { route } from "@/server/http/route";
import { explainDay } from "@/server/rest/book";

export const GET = route(explainDay);
