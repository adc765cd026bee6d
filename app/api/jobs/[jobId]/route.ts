import { route } from "@/server/http/route";
import { getJob } from "@/server/rest/jobs";

export const GET = route(getJob);
