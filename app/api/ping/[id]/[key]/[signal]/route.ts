import { getPingSignal, postPingSignal } from "@/server/rest/pings";

export const GET = getPingSignal.serve;
export const POST = postPingSignal.serve;
