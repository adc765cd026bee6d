import { route } from "@/server/http/route";
import { listNodes } from "@/server/rest/system";

export const GET = route(listNodes);
