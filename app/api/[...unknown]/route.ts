import { TickbookError } from "@/scheduler/errors";
import { route } from "@/server/http/route";

const unknown = route({
  role: "viewer",
  async handle() {
    throw new TickbookError("not_found", "There is no such route. /api/openapi.json lists them all.");
  },
});

export { unknown as DELETE, unknown as GET, unknown as PATCH, unknown as POST, unknown as PUT };
