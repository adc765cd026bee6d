import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { startReceiver } from "../../../../test/receiver.ts";
import { callUrl } from "./request.ts";

test.each([
  { written: "p%40ss", meant: "p@ss" },
  { written: "100%sure", meant: "100%sure" },
])("the password $written in a URL reaches the receiver as $meant", async ({ written, meant }) => {
  let authorization;
  const server = createServer((request, response) => {
    authorization = request.headers.authorization;
    response.setHeader("connection", "close").end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());

  await callUrl(`http://ada:${written}@127.0.0.1:${(server.address() as AddressInfo).port}/`);

  expect(authorization).toBe(`Basic ${btoa(`ada:${meant}`)}`);
});

test("an alert follows only a redirect that keeps its body and its place", async () => {
  const receiver = await startReceiver();
  const send = (status: number, location: string) => {
    receiver.answer = ({ path }) => (path === "/hook" ? [status, { location }] : undefined);
    return callUrl(`${receiver.url}/hook`, { a: 1 });
  };
  await send(308, "/hook/");
  expect(receiver.requests.at(-1)).toEqual({ path: "/hook/", body: '{"a":1}', status: 200 });
  for (const [status, location] of [
    [307, "/sign-in"],
    [301, "/hook/"],
    [308, "/hook"],
    [308, "http://["],
  ] as const) {
    await expect(send(status, location)).rejects.toMatchObject({ isRefusal: true });
  }
});

test.each([
  { retryAfter: "120", retryAfterMs: 120_000 },
  { retryAfter: "Mon, 05 Jan 2026 00:10:00 GMT", retryAfterMs: 600_000 },
  { retryAfter: "Sun, 04 Jan 2026 00:00:00 GMT", retryAfterMs: 0 },
  { retryAfter: "soon", retryAfterMs: 0 },
])(
  "Retry-After: $retryAfter is $retryAfterMs ms, by the receiver's clock",
  async ({ retryAfter, retryAfterMs }) => {
    const receiver = await startReceiver();
    receiver.answer = () => [429, { "retry-after": retryAfter, date: "Mon, 05 Jan 2026 00:00:00 GMT" }];
    await expect(callUrl(receiver.url, {})).rejects.toMatchObject({ retryAfterMs, isRefusal: false });
  },
);
