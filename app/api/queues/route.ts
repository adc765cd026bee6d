import { route } from "@/server/http/route";
import { listQueues } from "@/server/rest/queues";

export const GET = route(listQueues);
