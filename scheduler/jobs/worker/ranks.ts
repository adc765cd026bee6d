import { LRUCache } from "lru-cache";
import { untilKnown } from "../../../db/database.ts";
import { readInput, type ClaimedJob, type ClaimRequest } from "../../../db/queries/jobs/claim.ts";
import { listDueJobs, rankings, type DueJob, type Lane } from "../../../db/queries/jobs/lanes.ts";
import { claimRankedJobs, rankJobs, type Turn } from "../../../db/queries/jobs/ranks.ts";
import { batchSize } from "../../batches.ts";
import { messageOf } from "../../errors.ts";
import { waitAtMost } from "../../runtime/clock.ts";
import type { Context } from "../../runtime/context.ts";
import { quoted } from "../../words.ts";
import { parseInput } from "../input.ts";
import type { JobType } from "../job-type.ts";
import { groupOf, isRanked } from "../rank.ts";

const longestSchemaWaitMs = 1000;
const mostLargeInputs = 20;

/** Priorities and groups. A worker comes here only while a job that has either is due. */
export class Ranks {
  /** Whether jobs are left that `rank` had no time for. */
  isBehind = false;
  readonly #context: Context;
  readonly #turns = new LRUCache<string, Turn>({ max: 100 });
  readonly #complainedOf = new WeakSet<JobType>();

  constructor(context: Context) {
    this.#context = context;
  }

  get types(): string[] {
    return [...this.#context.types.values()]
      .filter(({ definition }) => isRanked(definition))
      .map(({ name }) => name);
  }

  concern({ job, ranking }: Lane): boolean {
    const type = this.#context.types.get(job);
    return type !== undefined && (ranking !== rankings.plain || isRanked(type.definition));
  }

  /**
   * Ranks a batch of the jobs that were made without their type at hand, as a schedule's are. Gives the lanes that can
   * then be claimed from.
   */
  async rank(due: Lane[]): Promise<Lane[]> {
    const lanes = new Map<string, Lane>();
    this.isBehind = false;
    for (const lane of due) {
      const isUnranked = lane.ranking !== rankings.ranked && this.concern(lane);
      if (isUnranked && (await this.#rankBatch(lane))) this.isBehind = true;
      const { queue, job, ranking } = isUnranked ? { ...lane, ranking: rankings.ranked } : lane;
      lanes.set(JSON.stringify([queue, job, ranking]), { queue, job, ranking });
    }
    return [...lanes.values()];
  }

  async claim(request: ClaimRequest, lanes: Lane[]): Promise<ClaimedJob[]> {
    const turns = [...this.#turns.values()];
    // Only a transaction can turn off PostgreSQL's compiler, which would spend a third of a second on this statement.
    const jobs = await this.#context.database.transaction(
      (session) => claimRankedJobs(session, request, lanes, turns),
      untilKnown,
    );
    for (const { queue, extras } of jobs) {
      const priority = extras?.priority ?? 0;
      this.#turns.set(`${priority} ${queue}`, { queue, priority, lastGroup: extras?.group ?? "" });
    }
    return jobs;
  }

  /** Gives whether more may be waiting. */
  async #rankBatch(lane: Lane): Promise<boolean> {
    const { database, types } = this.#context;
    const type = types.get(lane.job)!.definition;
    const due = await listDueJobs(database, lane, batchSize);
    const jobs = type.group ? await this.#withInputs(due) : due;
    const ranks = jobs.map(({ id }) => ({ id, priority: type.priority ?? 0, fairGroup: "" }));
    const findings = jobs.map(async ({ input: text }, index) => {
      // A job whose input does not fit is failed for that by its attempt.
      if (type.group) ranks[index]!.fairGroup = this.#groupOf(type, await parseInput(type, text));
    });
    await waitAtMost(longestSchemaWaitMs, Promise.allSettled(findings));
    return (await rankJobs(database, ranks)) > 0 && (due.length === batchSize || jobs.length < due.length);
  }

  async #withInputs(due: DueJob[]): Promise<DueJob[]> {
    const jobs: DueJob[] = [];
    let large = 0;
    for (const { id, input } of due) {
      if (input === "" && ++large > mostLargeInputs) break;
      jobs.push({ id, input: input === "" ? await readInput(this.#context.database, id) : input });
    }
    return jobs;
  }

  #groupOf(type: JobType, input: unknown): string {
    try {
      return groupOf(type, input);
    } catch (err) {
      const message = `The group function of ${quoted(type.name)} failed, so that job has no group: ${messageOf(err)}`;
      if (!this.#complainedOf.has(type)) this.#context.logger.error({ job: type.name, err }, message);
      this.#complainedOf.add(type);
      return "";
    }
  }
}
