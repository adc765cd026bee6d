import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import proxyAddr from "proxy-addr";
import { messageOf, TickbookError } from "../../scheduler/errors.ts";

/** Next.js hides the socket, so the gate writes the client's address here, over whatever a client sent. */
export const clientAddressHeader = "x-tickbook-client-address";

export type AddressReader = (request: IncomingMessage) => string;

/** Without the marks of an IPv4 client on an IPv6 socket, and of a network interface. */
function plain(address: string): string {
  return address.replace(/^::ffff:(?=\d+\.)|%.*/gi, "");
}

/** `X-Forwarded-For` is believed only as far back as the given proxies wrote it. */
export function addressReader(trustedProxies = ""): AddressReader {
  let isTrusted: ReturnType<typeof proxyAddr.compile>;
  try {
    isTrusted = proxyAddr.compile(trustedProxies.split(/[\s,]+/).filter(Boolean));
  } catch (error) {
    const forms = "addresses, ranges such as 10.0.0.0/8, loopback or uniquelocal";
    throw new TickbookError("invalid_config", `--trust-proxy takes ${forms} (${messageOf(error)}).`);
  }
  // A socket that has closed already has no address.
  return (request) => plain(proxyAddr.all(request, isTrusted).findLast((hop) => isIP(hop)) ?? "0.0.0.0");
}
