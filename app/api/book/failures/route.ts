import { route } from "@/server/http/route";
import { groupFailures } from "@/server/rest/book";

export const GET = route(groupFailures);
