// Plans the ticks that a schedule takes from the one that it follows.
import type { EndedTick } from "../../db/queries/schedules/awaited.ts";
import type { Outcome } from "../../db/queries/schedules/history.ts";
import type { TimingOptions } from "../../db/vocabulary.ts";
import { listedTicks, type Ticks } from "../timing/index.ts";
import {
  planTicks,
  runsLeftOf,
  standingPlan,
  type Plan,
  type PlannedSchedule,
  type PlannedTiming,
} from "./planner.ts";
import { skipOne, skipTicks, type Cause, type Skip } from "./skips.ts";

export interface Arrival extends EndedTick {
  /** What the follower's own history says of the same tick. */
  own: Outcome;
  /** For a fold, the ticks that it stands for. */
  folded?: Ticks;
}

export interface Follower extends PlannedSchedule, Pick<TimingOptions, "startAt" | "endAt"> {}

/** Why it does not run, where that is not for the sake of another tick or job. */
function causeOf(
  follower: Follower,
  timing: PlannedTiming,
  arrival: Arrival,
  now: number,
): Cause | undefined {
  const { disabledAt, disabledUntil, retiredAt } = follower;
  const { foldedTiming, jobId, state } = arrival;
  const dueAt = arrival.endedAt?.getTime() ?? now;
  if (disabledAt && dueAt <= (disabledUntil?.getTime() ?? dueAt)) return { reason: "disabled", foldedTiming };
  if (retiredAt) return { reason: "undeclared", foldedTiming };
  const calendar = arrival.lastScheduledFor
    ? null
    : timing.stretchAt?.(arrival.scheduledFor.getTime()).calendar;
  if (calendar) return { reason: "excluded", skippedFor: calendar };
  return state === "Completed"
    ? undefined
    : { reason: "upstream", skippedFor: arrival.upstream!, jobId, foldedTiming };
}

/** Whether any of it is a tick of the follower that has not been taken up. */
function isOpen({ startAt = 0, endAt = Infinity, waitingTick }: Follower, arrival: Arrival): boolean {
  const [first, last] = [arrival.scheduledFor, arrival.lastScheduledFor ?? arrival.scheduledFor];
  return Number(last) >= startAt && Number(first) <= endAt && Number(first) !== waitingTick?.getTime();
}

function skipsOf({ startAt = 0, endAt = Infinity }: Follower, arrival: Arrival, cause: Cause): Skip[] {
  const { scheduledFor, lastScheduledFor, folded } = arrival;
  const first = scheduledFor.getTime();
  if (!lastScheduledFor) return [skipOne(cause, first)];
  const last = lastScheduledFor.getTime();
  if (!folded) return [{ ...cause, tick: first, lastTick: last, count: 2, exact: false }];
  return skipTicks(folded, cause, Math.max(first, startAt) - 1, Math.min(last, endAt));
}

/** A tick is due when its job ended, and its grace counts from then. It takes at most `mostRunsInAPass`. */
export function planArrivals(
  follower: Follower,
  timing: PlannedTiming,
  arrivals: Arrival[],
  now: number,
): Plan {
  const skips: Skip[] = [];
  const [late, onTime]: [number[], number[]] = [[], []];
  const isNew = (arrival: Arrival): boolean => !arrival.own.hasEntry && isOpen(follower, arrival);
  const byTick = new Map(arrivals.filter(isNew).map((arrival) => [arrival.scheduledFor.getTime(), arrival]));
  for (const [tick, arrival] of runsLeftOf(follower) > 0 ? byTick : []) {
    const cause = causeOf(follower, timing, arrival, now);
    if (cause) skips.push(...skipsOf(follower, arrival, cause));
    else (now - arrival.endedAt!.getTime() > follower.graceMs ? late : onTime).push(tick);
  }
  const madeUp = follower.catchUp === "coalesce" && late.length > 0 ? [Math.max(...late)] : [];
  for (const tick of late) if (tick !== madeUp[0]) skips.push(skipOne({ reason: "missed" }, tick));

  // What is left for the planner is overlap, the limit, and the tick that waits.
  const isPaused = (follower.disabledUntil?.getTime() ?? Infinity) >= now;
  const rest = {
    ...follower,
    cursor: new Date(-1),
    graceMs: Infinity,
    disabledAt: isPaused ? follower.disabledAt : null,
  };
  const plan = planTicks(rest, listedTicks([...madeUp, ...onTime]), now, { upTo: now });
  return { ...plan, skips: [...skips, ...plan.skips], cursor: follower.cursor.getTime() };
}

/** Runs a tick after all, where its upstream has completed at another try and nothing else stood in its way. */
export function planRerun(follower: Follower, timing: PlannedTiming, arrival: Arrival, now: number): Plan {
  const { hasEntry, skipReason, replayed } = arrival.own;
  const wasOnlyUpstream = !replayed && (skipReason === "upstream" || (!hasEntry && skipReason === null));
  const runs =
    wasOnlyUpstream &&
    isOpen(follower, arrival) &&
    runsLeftOf(follower) > 0 &&
    !causeOf(follower, timing, arrival, now);
  return { ...standingPlan(follower), runs: runs ? [arrival.scheduledFor.getTime()] : [] };
}
