import { unescape as percentDecoded } from "node:querystring";
import { requestTimeoutMs, Undelivered } from "./channel.ts";

const mostRedirects = 3;
/** Of the answers below 500, those that mean "not now". */
const passingStatuses = [408, 425, 429];

function retryAfterMsOf(headers: Headers): number {
  const text = headers.get("retry-after") ?? "";
  if (/^\d+$/.test(text)) return Number(text) * 1000;
  // The receiver's clock may not be ours.
  return Math.max(0, Date.parse(text) - (Date.parse(headers.get("date") ?? "") || Date.now())) || 0;
}

function unaccepted({ status, headers }: Response): Undelivered {
  const retryAfterMs = retryAfterMsOf(headers);
  return new Undelivered(
    `the receiver answered ${status}${status < 400 ? ", a redirect that alerts do not follow" : ""}`,
    { retryAfterMs, isRefusal: status < 500 && !passingStatuses.includes(status) && retryAfterMs === 0 },
  );
}

/** A redirect that keeps the body and only adds https or a slash. Any other may lead to a sign-in page's 200. */
function sameReceiverAt({ status, headers }: Response, from: URL): URL | null {
  const to = status === 307 || status === 308 ? URL.parse(headers.get("location") ?? "", from.href) : null;
  const placeOf = ({ hostname, pathname, search }: URL): string =>
    hostname + pathname.replace(/\/$/, "") + search;
  return to && placeOf(to) === placeOf(from) && (to.origin === from.origin || to.protocol === "https:")
    ? to
    : null;
}

/** Sends JSON where there is a body. Errors never quote the address, which is a secret. */
export async function callUrl(
  address: string,
  body?: unknown,
  ownHeaders: Record<string, string> = {},
): Promise<void> {
  let url = new URL(address);
  const headers = new Headers(
    body === undefined ? {} : { "content-type": "application/json", ...ownHeaders },
  );
  if (url.username || url.password) {
    const credentials = `${percentDecoded(url.username)}:${percentDecoded(url.password)}`;
    headers.set("authorization", `Basic ${Buffer.from(credentials).toString("base64")}`);
    url.username = url.password = "";
  }
  const request: RequestInit = {
    method: body === undefined ? "GET" : "POST",
    headers,
    body: JSON.stringify(body),
    // A ping that goes astray is noticed by its monitor, and an alert by nobody.
    redirect: body === undefined ? "follow" : "manual",
    // Inside Next.js, fetch may otherwise answer from a cache.
    cache: "no-store",
    signal: AbortSignal.timeout(requestTimeoutMs),
  };
  for (let redirects = 0; ; redirects++) {
    const response = await fetch(url, request).catch((error: Error) => {
      throw new Undelivered(
        `the request failed (${(error.cause as NodeJS.ErrnoException | undefined)?.code ?? error.name})`,
      );
    });
    await response.body?.cancel();
    if (response.ok) return;
    const next = sameReceiverAt(response, url);
    if (!next || redirects === mostRedirects) throw unaccepted(response);
    url = next;
  }
}
