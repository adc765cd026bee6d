import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type OutgoingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export interface Receiver {
  url: string;
  status: number;
  /** Outranks `status`, where it gives an answer. */
  answer?(request: { path?: string; body: string }): [number, OutgoingHttpHeaders?] | undefined;
  requests: { path?: string; body: string; status: number }[];
  /** Those of each request. */
  headers: IncomingHttpHeaders[];
}

/** An HTTP server that stands for a webhook or a monitor, until the test ends. */
export async function startReceiver(): Promise<Receiver> {
  const receiver: Receiver = { url: "", status: 200, requests: [], headers: [] };
  const server = createServer(async (incoming, response) => {
    const request = { path: incoming.url, body: await text(incoming) };
    const [status, headers] = receiver.answer?.(request) ?? [receiver.status];
    receiver.requests.push({ ...request, status });
    receiver.headers.push(incoming.headers);
    response.writeHead(status, headers).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  receiver.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return receiver;
}
