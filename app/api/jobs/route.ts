import { route } from "@/server/http/route";
import { enqueueJob, listJobs } from "@/server/rest/jobs";

export const GET = route(listJobs);
export const POST = route(enqueueJob);
