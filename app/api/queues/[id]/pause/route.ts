import { route } from "@/server/http/route";
import { pauseQueue } from "@/server/rest/queues";

export const POST = route(pauseQueue);
