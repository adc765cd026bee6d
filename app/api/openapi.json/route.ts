import { route } from "@/server/http/route";
import { openApiDocument } from "@/server/rest/openapi";
import { runningNode } from "@/server/running-node";

export const GET = route({ role: "viewer", handle: async () => openApiDocument(runningNode().basePath) });
