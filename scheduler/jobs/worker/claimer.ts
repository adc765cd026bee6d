import { claimJobs, timeToNextJob, type ClaimedJob, type Reach } from "../../../db/queries/jobs/claim.ts";
import { batchSize } from "../../batches.ts";
import type { Context } from "../../runtime/context.ts";
import { Loop } from "../../runtime/loop.ts";
import type { JobTypes } from "../registry.ts";
import { Pace } from "./pace.ts";

export interface ClaimerHost {
  freeSlots(): number;
  /** Jobs that were claimed ahead and have not started. */
  waitingCount(): number;
  /** Outcomes that are not yet stored. */
  backlog(): number;
  onClaimed(jobs: ClaimedJob[], types: JobTypes): void;
}

const longestBacklog = 4 * batchSize;
/** A due job that a claim passed over is locked by another node, or has only just arrived. */
const contendedRetryMs = 50;

/** Decides when to claim, and how much. */
export class Claimer {
  readonly loop: Loop;
  readonly pace = new Pace();
  readonly #context: Context;
  readonly #host: ClaimerHost;
  /** Whether jobs may be waiting that there was no room for. */
  #isBehind = false;
  #lastQueue = "";

  constructor(context: Context, host: ClaimerHost) {
    this.#context = context;
    this.#host = host;
    this.loop = new Loop(context, {
      name: "worker",
      step: () => this.#step(),
      pollMs: context.signals.pollMs,
    });
    context.signals.on("jobs", this.loop.wake);
  }

  /** To be called when a job has ended, or outcomes have been stored. */
  onRoom(): void {
    if (this.#isBehind) this.loop.wake();
  }

  async #step(): Promise<number | null> {
    const { database, settings, nodeId, types } = this.#context;
    if (types.size === 0) return null;
    this.#isBehind = true;
    if (this.#host.backlog() >= longestBacklog) return null;

    const free = this.#host.freeSlots();
    const quick = this.pace.lookAhead(settings.concurrency);
    const waiting = this.#host.waitingCount();
    // Topping up by ones would be a statement for each job.
    const ahead = waiting <= quick.count / 2 ? Math.min(quick.count - waiting, batchSize) : 0;
    if (free + ahead === 0) return null;

    const reach: Reach = { queues: settings.queues, types: [...types.keys()] };
    const jobs = await claimJobs(database, {
      ...reach,
      node: nodeId,
      leaseMs: settings.lease,
      failOnCrashTypes: reach.types.filter((name) => types.get(name)!.policies.onCrash === "fail"),
      free,
      ahead,
      aheadTypes: quick.types,
      lastQueue: this.#lastQueue,
    });
    this.#lastQueue = jobs.at(-1)?.queue ?? this.#lastQueue;
    this.#host.onClaimed(jobs, types);
    if (jobs.length >= free) return jobs.length > 0 ? 0 : null;

    this.#isBehind = false;
    const waitMs = await timeToNextJob(database, reach);
    return waitMs === null || waitMs > 0 ? waitMs : contendedRetryMs;
  }
}
