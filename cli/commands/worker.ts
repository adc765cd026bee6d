import { Command } from "commander";
import type { NodeOptions } from "../../server/boot.ts";
import { withNodeOptions } from "../node-options.ts";

export function workerCommand(): Command {
  return withNodeOptions(new Command("worker"))
    .description("run the scheduler and a worker, without the dashboard")
    .action(async (options: NodeOptions) => {
      const { runWorker } = await import("../../server/run-worker.ts");
      await runWorker(options);
    });
}
