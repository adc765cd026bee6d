import { isIPv4 } from "node:net";
import { TickbookError } from "../../scheduler/errors.ts";

type RequestHeaders = Pick<Headers, "get">;

/** Takes a host name or an address, with or without IPv6's brackets. */
export function isLoopback(host: string): boolean {
  return ["localhost", "::1", "[::1]"].includes(host) || (isIPv4(host) && host.startsWith("127."));
}

/** Stops DNS rebinding, by which a foreign page reaches this machine under the page's own host name. */
export function assertLoopbackHost(headers: RequestHeaders): void {
  const hostName = (headers.get("host") ?? "").replace(/:\d+$/, "").toLowerCase();
  if (!isLoopback(hostName)) {
    throw new TickbookError("forbidden", "Tickbook has no accounts, so it answers only as localhost.");
  }
}

/** Browsers name the calling page's origin on every write. Other clients send neither header. */
export function assertSameSite(headers: RequestHeaders, method = "GET"): void {
  const origin = headers.get("origin");
  const isWrite = method !== "GET" && method !== "HEAD";
  const isForeign = origin
    ? URL.parse(origin)?.host !== headers.get("host")?.toLowerCase()
    : isWrite && ["cross-site", "same-site"].includes(headers.get("sec-fetch-site") ?? "");
  if (isForeign) throw new TickbookError("forbidden", "Requests from another site's pages are refused.");
}
