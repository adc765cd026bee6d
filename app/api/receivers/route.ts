import { route } from "@/server/http/route";
import { listReceivers } from "@/server/rest/system";

export const GET = route(listReceivers);
