import { z } from "zod";
import { TickbookError } from "@/scheduler/errors";
import { route } from "@/server/http/route";
import { isViewName, snapshotJson } from "@/server/views/index";

/** What the dashboard's pages poll. Unlike the rest of /api, it may change with any release. */
export const GET = route({
  role: "viewer",
  query: z.record(z.string(), z.string()),
  async handle({ param, query, ...access }) {
    const view = param("view");
    if (!isViewName(view)) throw new TickbookError("not_found", "There is no such view.");
    return new Response(await snapshotJson(access, view, query), {
      headers: { "content-type": "application/json", "cache-control": "no-store" },
    });
  },
});
