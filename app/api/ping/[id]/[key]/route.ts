import { getPing, postPing } from "@/server/rest/pings";

export const GET = getPing.serve;
export const POST = postPing.serve;
