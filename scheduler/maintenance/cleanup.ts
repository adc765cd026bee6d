import { deleteIdleGates } from "../../db/queries/jobs/gates.ts";
import {
  findCapCutoff,
  sweepJobsUpTo,
  sweepOldFailedJobs,
  sweepOldJobs,
} from "../../db/queries/maintenance/sweep-jobs.ts";
import { trimHistory } from "../../db/queries/maintenance/trim-history.ts";
import { vacuumAndCheckpoint } from "../../db/queries/maintenance/vacuum.ts";
import { deleteDeadNodes } from "../../db/queries/system/nodes.ts";
import type { Context } from "../runtime/context.ts";
import { Loop } from "../runtime/loop.ts";
import { beginTask } from "../runtime/task-history.ts";
import { clauses, counted } from "../words.ts";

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
    const { database, settings, clock } = this.#context;
    const { jobs, failedJobs, maxJobs } = settings.retention;
    const recordLine = beginTask(this.#context, "cleanup");

    const expired = await this.#inBatches(() => sweepOldJobs(database, jobs, sweepBatch));
    const failed =
      failedJobs === undefined
        ? 0
        : await this.#inBatches(() => sweepOldFailedJobs(database, failedJobs, sweepBatch));
    const cutoff = await findCapCutoff(database, maxJobs);
    const overCap = cutoff ? await this.#inBatches(() => sweepJobsUpTo(database, cutoff, sweepBatch)) : 0;
    const entries = await this.#trimHistories();
    await this.#inBatches(() => deleteIdleGates(database, sweepBatch));
    await deleteDeadNodes(database, deadNodeShownMs);

    const line = clauses([
      expired + failed > 0 && `deleted ${counted(expired + failed, "expired job")}`,
      overCap > 0 && `deleted ${counted(overCap, "job")} over the cap`,
      entries > 0 && `trimmed ${counted(entries, "history entry", "history entries")}`,
    ]);
    if (line) await recordLine(line);

    if (database.kind === "embedded" && clock.elapsedMs() >= this.#nextVacuumMs) {
      await this.#giveWay();
      await vacuumAndCheckpoint(database);
      this.#nextVacuumMs = clock.elapsedMs() + vacuumEveryMs;
    }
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
