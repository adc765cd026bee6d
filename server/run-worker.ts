import { boot, type NodeOptions } from "./boot.ts";
import { createLogger } from "./logging/logger.ts";
import { handleSignals, surviveStrayErrors } from "./process-events.ts";

/** Runs the scheduler and a worker until a signal ends the process. */
export async function runWorker(options: NodeOptions): Promise<void> {
  const logger = createLogger(process.env);
  const started = boot(options, logger).then(async (node) => {
    surviveStrayErrors(logger);
    await node.tickbook.start();
    return node;
  });
  handleSignals(logger, {
    stop: async () => (await started).tickbook.stop(),
    reload: async () => (await started).reload(),
  });
  await started;
  logger.info({}, "Tickbook is running, without a dashboard");
}
