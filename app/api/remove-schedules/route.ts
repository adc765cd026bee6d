import { route } from "@/server/http/route";
import { removeSchedules } from "@/server/rest/selections";

export const POST = route(removeSchedules);
