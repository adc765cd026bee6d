import { deleteIdleGates } from "../../db/queries/jobs/gates.ts";
import {
  findCapCutoff,
  listOwners,
  sweepJobsUpTo,
  sweepOldFailedJobs,
  sweepOldJobs,
} from "../../db/queries/maintenance/sweep-jobs.ts";
import { sweepFinishedSchedules } from "../../db/queries/maintenance/sweep-schedules.ts";
import { trimHistory } from "../../db/queries/maintenance/trim-history.ts";
import { vacuumAndCheckpoint } from "../../db/queries/maintenance/vacuum.ts";
import { markFinishedFollowers } from "../../db/queries/schedules/chains.ts";
import { deleteDeadNodes } from "../../db/queries/system/nodes.ts";
import { deleteOldReceipts } from "../../db/queries/system/receipts.ts";
import type { Context } from "../runtime/context.ts";
import { Loop } from "../runtime/loop.ts";
import { beginTask } from "../runtime/task-history.ts";
import { clauses, counted } from "../words.ts";
import { readRetentions } from "./retention.ts";

/** Small, because a pass has to go round the schedules that a batch has locked. */
const sweepBatch = 500;
/** Long enough for an operator to see that a node died. */
const deadNodeShownMs = 3_600_000;
const vacuumEveryMs = 60_000;

/** Deletes what retention no longer keeps, in bounded batches. */
export class Cleanup {
  readonly loop: Loop;
  readonly #context: Context;
  readonly #giveWay: () => Promise<void>;
  #nextVacuumMs: number;

  /** `giveWay` is awaited before each batch, and settles when more urgent work is done. */
  constructor(context: Context, giveWay: () => Promise<void>) {
    this.#context = context;
    this.#giveWay = giveWay;
    this.#nextVacuumMs = context.clock.elapsedMs() + vacuumEveryMs;
    this.loop = new Loop(context, {
      name: "cleanup",
      step: () => this.#step(),
      pollMs: () => context.settings.retention.sweepEvery,
    });
  }

  async #step(): Promise<void> {
    const { database, clock, settings } = this.#context;
    const recordLine = beginTask(this.#context, "cleanup");

    const { expired, overCap } = await this.#sweepJobs();
    const entries = await this.#trimHistories();
    await markFinishedFollowers(database);
    const schedules = await this.#inBatches(() =>
      sweepFinishedSchedules(database, settings.retention.finishedSchedules, sweepBatch),
    );
    await this.#inBatches(() => deleteIdleGates(database, sweepBatch));
    await deleteDeadNodes(database, deadNodeShownMs);
    await deleteOldReceipts(database);

    const line = clauses([
      expired > 0 && `deleted ${counted(expired, "expired job")}`,
      overCap > 0 && `deleted ${counted(overCap, "job")} over the cap`,
      entries > 0 && `trimmed ${counted(entries, "history entry", "history entries")}`,
      schedules > 0 && `removed ${counted(schedules, "finished schedule")}`,
    ]);
    if (line) await recordLine(line);

    if (database.kind === "embedded" && clock.elapsedMs() >= this.#nextVacuumMs) {
      await this.#giveWay();
      await vacuumAndCheckpoint(database);
      this.#nextVacuumMs = clock.elapsedMs() + vacuumEveryMs;
    }
  }

  async #sweepJobs(): Promise<{ expired: number; overCap: number }> {
    const { database } = this.#context;
    const retentions = await readRetentions(this.#context);
    let expired = 0;
    let overCap = 0;
    for (const app of await listOwners(database, retentions.anyExpiresFailedJobs)) {
      const { jobsMs, failedJobsMs, maxJobs } = retentions.of(app);
      expired += await this.#inBatches(() => sweepOldJobs(database, app, jobsMs, sweepBatch));
      if (failedJobsMs !== null) {
        expired += await this.#inBatches(() => sweepOldFailedJobs(database, app, failedJobsMs, sweepBatch));
      }
      const cutoff = await findCapCutoff(database, app, maxJobs);
      if (cutoff) overCap += await this.#inBatches(() => sweepJobsUpTo(database, app, cutoff, sweepBatch));
    }
    return { expired, overCap };
  }

  async #trimHistories(): Promise<number> {
    const { database, settings } = this.#context;
    let entries = 0;
    let afterId = "0";
    await this.#inBatches(async () => {
      const trim = await trimHistory(database, settings.retention.history, afterId, sweepBatch);
      entries += trim.entries;
      afterId = trim.lastId ?? afterId;
      return trim.schedules;
    });
    return entries;
  }

  /** Repeats until a batch is not full, and gives the total. */
  async #inBatches(batch: () => Promise<number>): Promise<number> {
    let total = 0;
    for (let count = sweepBatch; count === sweepBatch && this.loop.isOn; total += count) {
      await this.#giveWay();
      count = await batch();
    }
    return total;
  }
}
