import { route } from "@/server/http/route";
import { retryJob } from "@/server/rest/jobs";

export const POST = route(retryJob);
