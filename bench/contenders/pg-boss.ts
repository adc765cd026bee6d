import { PgBoss, type WorkOptions } from "pg-boss";
import type { Contender, ContenderOptions, Schedule } from "./contender.ts";

const queue = "noop";
const poolSize = 10;

const bossTuning = { cronMonitorIntervalSeconds: 1, useListenNotify: true };
const workTuning: WorkOptions = {
  batchSize: 1000,
  localConcurrency: 2,
  burstWhenBatchFull: true,
  pollingIntervalSeconds: 0.5,
  notifyPollingIntervalSeconds: 0.5,
};

export async function open({ databaseUrl, tuned, onStart }: ContenderOptions): Promise<Contender> {
  async function connect(options: object): Promise<PgBoss> {
    const boss = new PgBoss({ connectionString: databaseUrl, ...options });
    boss.on("error", (error) => console.error(error));
    await boss.start();
    await boss.createQueue(queue, { notify: tuned });
    return boss;
  }

  // Until `start` it is only a client, so that its passes don't slow the storing of schedules.
  let boss = await connect({ schedule: false, supervise: false });

  async function storeEach(schedules: Iterable<Schedule>): Promise<void> {
    for (const { key, cron, timeZone } of schedules) {
      await boss.schedule(queue, cron, { key }, { key: String(key), tz: timeZone });
    }
  }

  return {
    // It has no call for many, so the tuned one keeps its whole pool busy.
    async store(schedules) {
      const shared = schedules.values();
      await Promise.all(Array.from({ length: tuned ? poolSize : 1 }, () => storeEach(shared)));
    },
    enqueue: (key) => boss.send(queue, { key }),
    enqueueMany: (keys) =>
      boss.insert(
        queue,
        keys.map((key) => ({ data: { key } })),
      ),
    async start() {
      await boss.stop();
      boss = await connect(tuned ? bossTuning : {});
      await boss.work<{ key: number }>(queue, tuned ? workTuning : {}, async (jobs) => {
        for (const { data } of jobs) onStart(data.key);
      });
    },
    unfinishedJob: `select from pgboss.job where name = '${queue}' and state = 'active' limit 1`,
  };
}
