import type { IncomingMessage } from "node:http";
import { expect, test } from "vitest";
import { addressReader } from "./client-address.ts";

test.each([
  // Trusted proxies, the socket's address, X-Forwarded-For, and the client.
  [undefined, "127.0.0.1", "203.0.113.1", "127.0.0.1"],
  ["loopback", "127.0.0.1", "203.0.113.1", "203.0.113.1"],
  ["loopback", "127.0.0.1", "198.51.100.9, 203.0.113.1", "203.0.113.1"],
  ["loopback", "203.0.113.1", "198.51.100.9", "203.0.113.1"],
  ["loopback, 10.0.0.0/8", "::1", "198.51.100.9, 203.0.113.1, 10.1.2.3", "203.0.113.1"],
  ["loopback", "127.0.0.1", "unknown", "127.0.0.1"],
  ["loopback", "127.0.0.1", "198.51.100.9, 203.0.113.1:51234", "203.0.113.1"],
  ["loopback", "127.0.0.1", "[2001:db8::1]:51234", "2001:db8::1"],
  [undefined, "::ffff:203.0.113.1", undefined, "203.0.113.1"],
  [undefined, "fe80::1%eth0", undefined, "fe80::1"],
])("trusting %s, a request from %s for %s is from %s", (trusted, remoteAddress, chain, client) => {
  const request = { socket: { remoteAddress }, headers: { "x-forwarded-for": chain } };
  expect(addressReader(trusted)(request as unknown as IncomingMessage)).toBe(client);
});

test("a proxy that is no address is refused, with the forms that are", () => {
  expect(() => addressReader("true")).toThrow("ranges such as 10.0.0.0/8");
});
