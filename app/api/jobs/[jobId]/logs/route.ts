import { route } from "@/server/http/route";
import { listLogLines } from "@/server/rest/jobs";

export const GET = route(listLogLines);
