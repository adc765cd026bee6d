import { route } from "@/server/http/route";
import { cancelJob } from "@/server/rest/jobs";

export const POST = route(cancelJob);
