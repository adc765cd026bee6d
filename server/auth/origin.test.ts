import { expect, test } from "vitest";
import { assertSameSite, isLocal } from "./origin.ts";

type Given = Record<string, string>;

test.each<[Given, boolean]>([
  [{ host: "localhost:3000" }, true],
  [{ host: "[::1]:3000", "x-forwarded-for": "::ffff:127.0.0.1" }, true],
  [{ host: "127.0.0.1.elsewhere.test" }, false],
  [{ host: "127.0.0.1:3000", "x-forwarded-host": "tickbook.test" }, false],
  [{ host: "localhost", "x-forwarded-for": "127.0.0.1, 203.0.113.1" }, false],
  [{ host: "localhost", "x-real-ip": "203.0.113.1" }, false],
  [{}, false],
])("%j is local: %s", (headers, expected) => {
  expect(isLocal(new Headers(headers))).toBe(expected);
});

test.each<[string, Given]>([
  ["POST", { host: "tickbook.test" }],
  ["POST", { host: "tickbook.test:8080", origin: "http://tickbook.test:8080" }],
  ["POST", { host: "tickbook.test:443", origin: "https://tickbook.test" }],
  ["POST", { host: "127.0.0.1:3000", "x-forwarded-host": "tickbook.test", origin: "http://tickbook.test" }],
  ["POST", { host: "127.0.0.1:3000", origin: "https://tickbook.test", "sec-fetch-site": "same-origin" }],
  ["GET", { host: "tickbook.test", "sec-fetch-site": "cross-site" }],
])("%s with %j is let through", (method, headers) => {
  expect(() => assertSameSite(new Headers(headers), method)).not.toThrow();
});

test.each<[string, Given]>([
  ["POST", { host: "tickbook.test", origin: "http://tickbook.test:8080" }],
  ["POST", { host: "tickbook.test", origin: "http://tickbook.test.elsewhere.test" }],
  ["POST", { host: "tickbook.test", origin: "null" }],
  ["DELETE", { host: "tickbook.test", origin: "http://tickbook.test", "sec-fetch-site": "cross-site" }],
  ["OPTIONS", { host: "tickbook.test", origin: "http://elsewhere.test" }],
])("%s with %j is refused", (method, headers) => {
  expect(() => assertSameSite(new Headers(headers), method)).toThrow("another site's pages");
});
