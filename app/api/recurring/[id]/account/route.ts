import { route } from "@/server/http/route";
import { getAccount } from "@/server/rest/book";

export const GET = route(getAccount);
