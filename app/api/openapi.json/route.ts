import { route } from "@/server/http/route";
import { openApiDocument } from "@/server/rest/openapi";

export const GET = route({ role: "viewer", handle: async () => openApiDocument() });
