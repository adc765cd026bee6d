import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";

function passOn(from: Socket, to: Socket, delayMs: number): void {
  const later = (act: () => void): unknown => (delayMs > 0 ? setTimeout(act, delayMs) : act());
  from.setNoDelay();
  from.on("data", (chunk) => later(() => to.write(chunk)));
  from.on("error", () => {}).on("close", () => later(() => to.end()));
}

/** Gives `use` a URL that reaches the database with so long a round trip. */
export async function atDistance<Result>(
  databaseUrl: string,
  roundTripMs: number,
  use: (url: string) => Promise<Result>,
): Promise<Result> {
  const url = new URL(databaseUrl);
  const target = { host: url.hostname, port: Number(url.port) };
  const proxy = createServer((client) => {
    const server = connect(target);
    passOn(client, server, roundTripMs / 2);
    passOn(server, client, roundTripMs / 2);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  url.port = String((proxy.address() as AddressInfo).port);
  return use(url.href).finally(() => proxy.close());
}
