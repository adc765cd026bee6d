import type { IncomingMessage, ServerResponse } from "node:http";
import { assertLoopbackHost, assertSameSite } from "../auth/origin.ts";
import { problemOf, problemType } from "./problem.ts";

/**
 * Sees every request before Next.js does, and answers those that it turns away.
 * `authorise` decides access; this gives pages and static files the same plain refusal as REST.
 */
export function admit(request: IncomingMessage, response: ServerResponse): boolean {
  // Next trusts this header when it holds the build's preview id, which a published build gives away.
  delete request.headers["x-prerender-revalidate"];

  const headers = { get: (name: string) => request.headers[name]?.toString() ?? null };
  try {
    assertLoopbackHost(headers);
    assertSameSite(headers, request.method);
    return true;
  } catch (error) {
    const problem = problemOf(error);
    response.writeHead(problem.status, { "content-type": problemType }).end(JSON.stringify(problem));
    return false;
  }
}
