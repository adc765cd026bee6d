import { Command, Option } from "commander";
import type { ServerOptions } from "../../server/run-server.ts";
import { parsePort } from "../arguments.ts";
import { withNodeOptions } from "../node-options.ts";

function serverCommand(name: string, fixed: Partial<ServerOptions> = {}): Command {
  const port = new Option("--port <number>", "the port to serve; 0 takes a free one");
  const host = new Option("--host <address>", "the address to serve; any but loopback needs an account");
  const trustProxy = new Option("--trust-proxy <addresses>", "proxies whose X-Forwarded-For is believed");
  return withNodeOptions(new Command(name))
    .addOption(port.env("PORT").default(3000).argParser(parsePort))
    .addOption(host.env("TICKBOOK_HOST").default("127.0.0.1"))
    .addOption(trustProxy.env("TICKBOOK_TRUST_PROXY"))
    .action(async (options: ServerOptions) => {
      const { runServer } = await import("../../server/run-server.ts");
      await runServer({ ...options, ...fixed });
    });
}

export function startCommand(): Command {
  return serverCommand("start")
    .description("run the dashboard, the scheduler and a worker")
    .option("--dashboard-only", "declare, schedule and run nothing");
}

export function devCommand(): Command {
  return serverCommand("dev", { watch: true }).description(
    "start, and reload the config whenever it is saved",
  );
}
