import { getLiveness } from "@/server/rest/system";

export const GET = getLiveness.serve;
