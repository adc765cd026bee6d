import { Logger, makeWorkerUtils, parseCronItems, run } from "graphile-worker";
import type { Contender, ContenderOptions } from "./contender.ts";

const task = "noop";

const tuning: GraphileConfig.WorkerOptions = {
  concurrentJobs: 10,
  maxPoolSize: 11,
  localQueue: { size: 2000 },
  completeJobBatchDelay: 25,
  failJobBatchDelay: 25,
};

// Its own logger prints a line for every job, which the others don't have to.
const logger = new Logger(() => (level, message) => {
  if (level === "error") console.error(message);
});

export async function open({ databaseUrl, tuned, onStart }: ContenderOptions): Promise<Contender> {
  const client = await makeWorkerUtils({ connectionString: databaseUrl, logger });
  await client.migrate();
  return {
    store: async () => {},
    enqueue: (key) => client.addJob(task, { key }),
    enqueueMany: (keys) => client.addJobs(keys.map((key) => ({ identifier: task, payload: { key } }))),
    async start(schedules) {
      await run({
        connectionString: databaseUrl,
        logger,
        noHandleSignals: true,
        preset: { worker: tuned ? tuning : {} },
        taskList: { [task]: (payload) => onStart((payload as { key: number }).key) },
        parsedCronItems: parseCronItems(
          schedules().map(({ key, cron }) => ({
            task,
            match: cron,
            identifier: `s${key}`,
            payload: { key },
          })),
        ),
      });
    },
    unfinishedJob: "select from graphile_worker.jobs limit 1",
  };
}
