import { TickbookError } from "../scheduler/errors.ts";
import type { Logger } from "../scheduler/logger.ts";
import { isLoopback } from "./auth/origin.ts";
import { boot, type BootedNode, type NodeOptions } from "./boot.ts";
import { exitWithError } from "./exit.ts";
import { listen, type Address, type Listener } from "./http/listener.ts";
import { prepareNext } from "./http/next-app.ts";
import { createLogger } from "./logging/logger.ts";
import { createMetrics } from "./metrics/metrics.ts";
import { handleSignals, surviveStrayErrors } from "./process-events.ts";
import { setRunningNode } from "./running-node.ts";

export interface ServerOptions extends NodeOptions, Address {
  dashboardOnly?: boolean;
}

/** Hands the node to Next.js, and resolves once the instrumentation hook has started it. */
function offerToNext({ tickbook }: BootedNode, logger: Logger, options: ServerOptions): Promise<void> {
  return new Promise((resolve) => {
    setRunningNode({
      tickbook,
      logger,
      metrics: createMetrics(tickbook),
      async start() {
        if (!options.dashboardOnly) await tickbook.start().catch(exitWithError);
        resolve();
      },
    });
  });
}

async function bootBehind(listener: Listener, options: ServerOptions, logger: Logger): Promise<BootedNode> {
  const node = await boot(options, logger);
  surviveStrayErrors(logger);
  // Next reports that it is prepared without waiting for the hook.
  const [, handler] = await Promise.all([offerToNext(node, logger, options), prepareNext(listener, logger)]);
  listener.serve(handler);
  return node;
}

/** Runs the dashboard and REST, with the scheduler and a worker, until a signal ends the process. */
export async function runServer(options: ServerOptions): Promise<void> {
  if (!isLoopback(options.host)) {
    throw new TickbookError(
      "invalid_config",
      `Tickbook has no accounts, so it serves only this machine and not ${options.host}. Use --host 127.0.0.1.`,
    );
  }
  const logger = createLogger(process.env);
  // The port comes first, so that a start that cannot serve touches no database.
  const listener = await listen(options);
  const started = bootBehind(listener, options, logger);
  handleSignals(logger, {
    async stop() {
      const { tickbook } = await started;
      await listener.finishRequests();
      await tickbook.stop();
    },
    reload: async () => (await started).reload(),
  });
  await started;
  const subject = options.dashboardOnly ? "Tickbook's dashboard" : "Tickbook";
  logger.info({ url: listener.url }, `${subject} is running at ${listener.url}`);
}
