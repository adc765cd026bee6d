// What the end of a job sets off: a follower's tick, a tick that waited, a schedule that gives up, or a backfill's next run.
// The end itself writes nothing but the job. This loop finds what is owed in the database, so no kill can lose it.
// It also ends the pauses of queues, since it looks anyway.
import { readNow } from "../../db/database.ts";
import {
  closeEndedTicks,
  findFollowUps,
  listJobsToCancel,
  takeEndedTicks,
  type EndedTick,
} from "../../db/queries/schedules/awaited.ts";
import { markFinishedFollowers } from "../../db/queries/schedules/chains.ts";
import { readOutcomes } from "../../db/queries/schedules/history.ts";
import type { StoredSchedule } from "../../db/queries/schedules/stored.ts";
import { lockSchedules, readSchedules } from "../../db/queries/schedules/write.ts";
import { ownActor } from "../../db/vocabulary.ts";
import { carryOnBackfills } from "../backfills/carry-on.ts";
import { batchSize, groupedBy } from "../batches.ts";
import { cancelForNewerTick } from "../jobs/operator-actions.ts";
import { resume } from "../jobs/queues.ts";
import type { Context } from "../runtime/context.ts";
import { Loop } from "../runtime/loop.ts";
import { planArrivals, planRerun, type Arrival } from "../ticks/following.ts";
import { mostRunsInAPass, planTicks } from "../ticks/planner.ts";
import type { Settlement } from "../ticks/settle.ts";
import { optionsIn, resolve, resolveFolded } from "../ticks/timing-in-force.ts";
import { changeSchedules } from "./change-under-lock.ts";
import { countingFailures } from "./enabling.ts";
import { settleLocked, writeSchedules, type ScheduleWriter } from "./writer.ts";

/** While it waits for jobs, in case one ends where no worker says so: by a rescue, or on a node that hears nothing. */
const expectantPollMs = 1000;

async function arrivalsOf({ session }: ScheduleWriter, ticks: EndedTick[]): Promise<Arrival[]> {
  const outcomes = await readOutcomes(session, ticks);
  const arrivals: Arrival[] = [];
  for (const [index, tick] of ticks.entries()) {
    const folded =
      tick.foldedTiming === null ? undefined : (await resolveFolded(session, tick.foldedTiming)).timing;
    arrivals.push({ ...tick, own: outcomes[index]!, folded });
  }
  return arrivals;
}

/** One commit takes one source, so a tick that is run after all goes by itself, when nothing else is to be done. */
function decide(
  schedule: StoredSchedule,
  arrivals: Arrival[],
  now: number,
): { settlement: Settlement; taken: Arrival[] } | undefined {
  const { timing } = resolve(schedule);
  if (!timing) return undefined;
  const follower = { ...schedule, ...optionsIn(schedule) };
  const fresh = arrivals.filter(({ isRerun }) => !isRerun);
  const [rerun] = arrivals;
  if (fresh.length > 0) {
    const plan = planArrivals(follower, timing, fresh, now);
    const dueAt = fresh.findLast(({ endedAt }) => endedAt)?.endedAt?.getTime();
    return { settlement: { plan, schedule, source: "tick", timing, dueAt, now }, taken: fresh };
  }
  if (schedule.waitingTick) {
    return {
      settlement: { plan: planTicks(schedule, timing, now), schedule, source: "tick", timing },
      taken: [],
    };
  }
  if (!rerun) return undefined;
  return {
    settlement: { plan: planRerun(follower, timing, rerun, now), schedule, source: "replay", timing },
    taken: [rerun],
  };
}

/** Gives whether it did anything. */
async function followUp(
  writer: ScheduleWriter,
  names: string[],
): Promise<{ didWork: boolean; cancelled: boolean }> {
  const { session } = writer;
  let schedules = await lockSchedules(session, names, { skipLocked: true });
  const ids = schedules.map(({ id }) => id);
  const ended = await takeEndedTicks(session, ids, mostRunsInAPass);

  // First, so that a schedule that gives up starts no more runs.
  const ownRuns = groupedBy(
    ended.filter(({ upstream }) => upstream === null),
    "scheduleId",
  );
  const judged = schedules.flatMap(({ id, name }) => (ownRuns.has(id) ? name : []));
  if (judged.length > 0) {
    await changeSchedules(writer, judged, (schedule, now) =>
      countingFailures(ownRuns.get(schedule.id)!)(schedule, now),
    );
    schedules = await readSchedules(
      session,
      schedules.map(({ name }) => name),
    );
  }

  const arrivals = groupedBy(
    await arrivalsOf(
      writer,
      ended.filter(({ upstream }) => upstream !== null),
    ),
    "scheduleId",
  );
  const now = (await readNow(session)).getTime();
  const decisions = schedules.flatMap(
    (schedule) => decide(schedule, arrivals.get(schedule.id) ?? [], now) ?? [],
  );
  const entries = await settleLocked(
    writer,
    decisions.map(({ settlement }) => settlement),
  );
  const taken = [...[...ownRuns.values()].flat(), ...decisions.flatMap(({ taken }) => taken)];
  await closeEndedTicks(session, taken);
  if (arrivals.size > 0) await markFinishedFollowers(session, ids);

  const toCancel = decisions.some(({ settlement }) => settlement.plan.waiting !== null)
    ? await listJobsToCancel(session, ids)
    : [];
  await cancelForNewerTick(session, toCancel);
  return { didWork: taken.length + entries.length + toCancel.length > 0, cancelled: toCancel.length > 0 };
}

export class FollowUps {
  readonly loop: Loop;
  readonly #context: Context;
  #isExpecting = false;

  constructor(context: Context) {
    const { signals } = context;
    this.#context = context;
    this.loop = new Loop(context, {
      name: "follow-up",
      step: () => this.#step(),
      pollMs: () => Math.min(signals.pollMs(), this.#isExpecting ? expectantPollMs : Infinity),
    });
    signals.on("follow-ups", this.loop.wake);
  }

  /** Costs nothing where no schedule waits for anything. */
  onJobsEnded(): void {
    if (this.#isExpecting || this.loop.stepping) this.loop.wake();
  }

  async #step(): Promise<number | null> {
    const { database, signals } = this.#context;
    const { names, backfilling, isExpecting, resumeInMs } = await findFollowUps(database, batchSize / 2);
    this.#isExpecting = isExpecting;
    if (resumeInMs !== null && resumeInMs <= 0) {
      await resume(this.#context, ownActor);
      return 0;
    }
    if (names.length + backfilling.length === 0) return resumeInMs;
    let didWork = false;
    if (names.length > 0) {
      const followed = await writeSchedules(this.#context, (writer) => followUp(writer, names));
      if (followed.cancelled) signals.send("leases");
      didWork = followed.didWork;
    }
    if (backfilling.length > 0 && (await carryOnBackfills(this.#context, backfilling))) didWork = true;
    signals.send("jobs");
    // What is left is locked by someone, most likely by another node that is at the same work.
    return didWork ? 0 : expectantPollMs / 10;
  }
}
