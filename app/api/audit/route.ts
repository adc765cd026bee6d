import { route } from "@/server/http/route";
import { listAuditRecords } from "@/server/rest/system";

export const GET = route(listAuditRecords);
