import { route } from "@/server/http/route";
import { resumeQueue } from "@/server/rest/queues";

export const POST = route(resumeQueue);
