import { Command, Option } from "commander";
import type { WorkerOptions } from "../../server/run-worker.ts";
import { parsePort } from "../arguments.ts";
import { withNodeOptions } from "../node-options.ts";

export function workerCommand(): Command {
  // Not PORT, which a worker beside a dashboard would fight it for.
  const port = new Option("--port <number>", "serve /api/health, /api/live and /api/metrics there");
  const host = new Option("--host <address>", "the address to serve them on");
  return withNodeOptions(new Command("worker"))
    .description("run the scheduler and a worker, without the dashboard")
    .addOption(port.env("TICKBOOK_WORKER_PORT").argParser(parsePort))
    .addOption(host.env("TICKBOOK_HOST").default("127.0.0.1"))
    .action(async (options: WorkerOptions) => {
      const { runWorker } = await import("../../server/run-worker.ts");
      await runWorker(options);
    });
}
