import { getHealth } from "@/server/rest/system";

export const GET = getHealth.serve;
