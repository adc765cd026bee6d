import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { inspect } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { jobContext } from "../../../test/job-context.ts";
import { httpJob, type HttpJobOptions } from "./http.ts";

async function serve(answer: RequestListener = (_, response) => response.end("ok")) {
  const requests: { method?: string; headers: IncomingHttpHeaders; body: string }[] = [];
  const server = createServer(async (request, response) => {
    requests.push({ method: request.method, headers: request.headers, body: await text(request) });
    answer(request, response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests };
}

function run(options: Omit<HttpJobOptions, "name">, context = jobContext()) {
  const running = Promise.resolve(httpJob({ name: "test", ...options }).run(context));
  return running.catch((error) => error) as Promise<Error>;
}

test("it gets by default, and posts a body", async () => {
  const { url, requests } = await serve();
  expect(await run({ url })).toEqual({ status: 200, body: "ok" });
  await run({ url, body: { list: "é" } });
  await run({ url, method: "delete", body: "a=1", headers: { "Content-Type": "text/x-form" } });
  expect(requests.map(({ method, headers, body }) => [method, headers["content-type"], body])).toEqual([
    ["GET", undefined, ""],
    ["POST", "application/json", '{"list":"é"}'],
    ["DELETE", "text/x-form", "a=1"],
  ]);
});

test("the idempotency key is the same for every attempt, and differs between jobs", async () => {
  const { url, requests } = await serve();
  for (const facts of [{ attempt: 1 }, { attempt: 2 }, { jobId: "8" }]) await run({ url }, jobContext(facts));
  const [first, second, other] = requests.map(({ headers }) => headers["idempotency-key"]);
  expect(second).toBe(first);
  expect(other).not.toBe(first);
});

test("an answer other than 2xx fails it, with the start of the body", async () => {
  const { url } = await serve((_, response) => response.writeHead(503).end("busy ".repeat(1_000_000)));
  const { message } = await run({ url });
  expect(message).toMatch(/^The server answered 503 Service Unavailable\.\nbusy busy .*… \(cut\)$/);
  expect(message.length).toBeLessThan(5000);
});

test("a redirect fails it, and is not followed", async () => {
  const { url, requests } = await serve((_, response) =>
    response.writeHead(302, { location: "/login" }).end(),
  );
  expect((await run({ url })).message).toMatch(/302 Found. Redirects are not followed/);
  expect(requests).toHaveLength(1);
});

test("secrets reach the server, but not the error or the log, even when echoed", async () => {
  const { url, requests } = await serve(({ url, headers }, response) => {
    response.writeHead(401).end(JSON.stringify({ url, headers }));
  });
  const context = jobContext();
  const secretUrl = `${url.replace("//", "//ada:hunter-one@")}/hooks/hunter-two-0123456789?token=hunter-three`;
  const error = await run({ url: secretUrl, headers: { "X-Api-Key": "hunter-four" } }, context);
  expect(requests[0]?.headers.authorization).toBe(`Basic ${btoa("ada:hunter-one")}`);
  expect(error.message).toContain("/hooks/[hidden]?token=[hidden]");
  expect(inspect([error, context.lines])).not.toMatch(new RegExp(`hunter|${btoa("ada:hunter-one")}`));
});

test("a broken connection is named by its code, without the address", async () => {
  const { url } = await serve((request) => request.socket.destroy());
  const error = await run({ url });
  expect(error.message).toBe("The request failed: ECONNRESET.");
  expect(inspect(error)).not.toContain("127.0.0.1");
});

test("an abort ends a request whose answer stalls", async () => {
  const abort = new AbortController();
  const { url } = await serve((_, response) =>
    response.write("…", () => abort.abort(new Error("Timed out"))),
  );
  expect((await run({ url }, jobContext({ signal: abort.signal }))).message).toBe("Timed out");
});

test.each<[Partial<HttpJobOptions>, RegExp]>([
  [{ url: "example.com/hunter" }, /url must be a whole http or https URL/],
  [{ url: "file:///hunter" }, /url must be/],
  [{ headers: { Authorization: "hunter\r\nX: 1" } }, /headers.Authorization must be one line/],
  [{ method: "GET", body: "hunter" }, /body must be left out/],
])("%j is refused at once, without repeating the value", (options, message) => {
  const define = () => httpJob({ name: "test", url: "http://127.0.0.1/", ...options });
  expect(define).toThrow(message);
  expect(define).not.toThrow(/hunter/);
});
