import { claimJobs, type ClaimedJob, type ClaimRequest } from "../../../db/queries/jobs/claim.ts";
import { listLanes, type Lane, type Reach } from "../../../db/queries/jobs/lanes.ts";
import { listClaims, type Claim } from "../../../db/queries/jobs/leases.ts";
import { storeOutcomes } from "../../../db/queries/jobs/outcomes.ts";
import { batchSize } from "../../batches.ts";
import type { Context } from "../../runtime/context.ts";
import { Loop } from "../../runtime/loop.ts";
import type { JobTypes } from "../registry.ts";
import { Pace } from "./pace.ts";
import { Ranks } from "./ranks.ts";
import { handedBack } from "./verdicts.ts";

export interface ClaimerHost {
  /** While ticks are backed up. A job can wait, where a tick that waits is missed. */
  mustGiveWay: () => boolean;
  freeSlots(): number;
  /** Jobs that were claimed ahead and have not started. */
  waitingCount(): number;
  /** Outcomes that are not yet stored. */
  backlog(): number;
  heldClaims(): Claim[];
  /** The jobs after the first `free` were claimed ahead. */
  onClaimed(jobs: ClaimedJob[], free: number, types: JobTypes): void;
}

const longestBacklog = 4 * batchSize;
/** A due job that a claim passed over is locked by another node, or has only just arrived. */
const contendedRetryMs = 50;
/** Between claims while it gives way. Queues take turns, so each is still served. */
const givingWayMs = 400;
const strayCheckMs = 1000;

/** Decides when to claim, and how much. */
export class Claimer {
  readonly loop: Loop;
  readonly pace = new Pace();
  readonly #context: Context;
  readonly #host: ClaimerHost;
  /** Whether jobs may be waiting that there was no room for. */
  #isBehind = false;
  #isContended = false;
  readonly #ranks: Ranks;
  /** Whether a job with a priority or a group was due at the last look. */
  #meetsRanks = false;
  #lastQueue = "";
  #claimedMs = -Infinity;
  /** Types that sit out the next claim, since a gate has just turned one of their jobs away. */
  readonly #turnedAway = new Set<string>();
  /** A claim whose reply was lost may have taken jobs, or may still be running. */
  #expectsStraysUntilMs = -Infinity;

  constructor(context: Context, host: ClaimerHost) {
    this.#context = context;
    this.#host = host;
    this.#ranks = new Ranks(context);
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

  onTurnedAway(type: string): void {
    this.#turnedAway.add(type);
  }

  async #step(): Promise<number | null> {
    if (this.#context.clock.elapsedMs() >= this.#expectsStraysUntilMs) return this.#claim();
    await this.#handBackStrays();
    return Math.min((await this.#claim()) ?? Infinity, strayCheckMs);
  }

  async #handBackStrays(): Promise<void> {
    const { database, nodeId, signals } = this.#context;
    // Taken first: only this loop adds to them, and one that ends meanwhile is no stray.
    const held = new Set(this.#host.heldClaims().map(({ id, claim }) => `${id} ${claim}`));
    const strays = (await listClaims(database, nodeId)).filter(
      ({ id, claim }) => !held.has(`${id} ${claim}`),
    );
    if (strays.length === 0) return;
    await storeOutcomes(
      database,
      strays.map((claim) => ({ ...claim, ...handedBack })),
    );
    signals.send("jobs");
  }

  async #claim(): Promise<number | null> {
    const { settings, types, nodeId, clock } = this.#context;
    if (types.size === 0) return null;
    this.#isBehind = true;
    const restMs = this.#claimedMs + givingWayMs - clock.elapsedMs();
    if (restMs > 0 && this.#host.mustGiveWay()) return restMs;
    const { free, ahead, aheadTypes } = this.#room();
    if (free + ahead === 0 && !this.#ranks.isBehind) return null;

    const names = [...types.keys()];
    const others = names.filter((name) => !this.#turnedAway.has(name));
    const { queues, environment } = settings;
    const reach: Reach = { queues, environment, types: others.length > 0 ? others : names };
    const rankedLanes = await this.#ranks.rank(this.#meetsRanks ? (await this.#look(reach)).due : []);
    if (free + ahead === 0) return 0;

    this.#turnedAway.clear();
    this.#claimedMs = clock.elapsedMs();
    const request: ClaimRequest = {
      ...reach,
      node: nodeId,
      leaseMs: settings.lease,
      failOnCrashTypes: names.filter((name) => types.get(name)!.policies.onCrash === "fail"),
      gatedTypes: names.filter((name) => types.get(name)!.gates.length > 0),
      free,
      ahead,
      aheadTypes,
      lastQueue: this.#lastQueue,
      isContended: this.#isContended,
    };
    const wasRanked = this.#meetsRanks;
    const jobs = await this.#take(request, rankedLanes);
    this.#lastQueue = jobs.at(-1)?.queue ?? this.#lastQueue;
    this.#isContended = false;
    this.#host.onClaimed(jobs, free, types);
    // A claim by rank stops short where a group has had its share.
    if (reach.types.length < names.length || this.#ranks.isBehind || (wasRanked && jobs.length > 0)) return 0;
    if (jobs.length >= free) return jobs.length > 0 ? 0 : null;

    this.#isBehind = false;
    const { due, waitMs } = await this.#look(reach);
    if (this.#meetsRanks && !wasRanked) return 0;
    this.#isContended = due.length > 0;
    return this.#isContended ? contendedRetryMs : waitMs;
  }

  #room(): Pick<ClaimRequest, "free" | "ahead" | "aheadTypes"> {
    if (this.#host.backlog() >= longestBacklog) return { free: 0, ahead: 0, aheadTypes: [] };
    const quick = this.pace.lookAhead(this.#context.settings.concurrency);
    const waiting = this.#host.waitingCount();
    // A claim by rank has more round trips to make up for.
    const most = this.#meetsRanks ? 2 * batchSize : batchSize;
    // Topping up by ones would be a statement for each job.
    const ahead = waiting <= quick.count / 2 ? Math.min(quick.count - waiting, most) : 0;
    return { free: this.#host.freeSlots(), ahead, aheadTypes: quick.types };
  }

  async #look(reach: Reach): Promise<{ due: Lane[]; waitMs: number | null }> {
    const lanes = await listLanes(this.#context.database, reach);
    const due = lanes.filter(({ waitMs }) => waitMs <= 0);
    this.#meetsRanks = due.some((lane) => this.#ranks.concern(lane));
    return { due, waitMs: lanes.length > 0 ? Math.min(...lanes.map(({ waitMs }) => waitMs)) : null };
  }

  async #take(request: ClaimRequest, rankedLanes: Lane[]): Promise<ClaimedJob[]> {
    const { database, clock, settings } = this.#context;
    try {
      return await (this.#meetsRanks
        ? this.#ranks.claim(request, rankedLanes)
        : claimJobs(database, request, this.#ranks.types));
    } catch (error) {
      this.#expectsStraysUntilMs = clock.elapsedMs() + settings.lease;
      throw error;
    }
  }
}
