import { route } from "@/server/http/route";
import { listAttempts } from "@/server/rest/jobs";

export const GET = route(listAttempts);
