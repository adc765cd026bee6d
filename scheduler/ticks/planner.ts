import type { PassSchedule } from "../../db/queries/schedules/stored.ts";
import { externalWork } from "../../db/vocabulary.ts";
import { listTicks, spreadOffset, type Timing } from "../timing/index.ts";
import { skipOne, skipTicks, spansOf, type Cause, type Skip, type Span } from "./skips.ts";

export type PlannedSchedule = Pick<
  PassSchedule,
  | "name"
  | "cursor"
  | "overlap"
  | "catchUp"
  | "graceMs"
  | "spreadMs"
  | "external"
  | "maxRuns"
  | "runCount"
  | "waitingTick"
  | "disabledAt"
  | "disabledUntil"
  | "retiredAt"
  | "liveJobId"
>;

export type PlannedTiming = Pick<Timing, "next" | "previous" | "stretchAt">;

/** Instants are epoch milliseconds. */
export interface Plan {
  skips: Skip[];
  runs: number[];
  cursor: number;
  /** The tick that waits for the live job to end. It is behind the cursor, and has no entry yet. */
  waiting: number | null;
}

export interface PlanOptions {
  /** The last instant whose tick is settled. A pass leaves a tick alone until its spread has gone by. */
  upTo?: number;
  /** For an operator who skips a tick that is overdue: the newest is never missed, and none runs. */
  skipsDueTicks?: boolean;
  /** For a change after which no ping could fall to the ticks that still wait for one. */
  endsWaitForPings?: boolean;
}

export const mostRunsInAPass = 32;

/** How long after a tick a pass settles it. A watched tick is left to its ping for the whole of its grace. */
export function dueOffset({
  name,
  spreadMs,
  external,
  graceMs,
}: Pick<PlannedSchedule, "name" | "spreadMs" | "external" | "graceMs">): number {
  return external ? graceMs + 1 : spreadOffset(name, spreadMs);
}

export function runsLeftOf({ maxRuns, runCount }: Pick<PlannedSchedule, "maxRuns" | "runCount">): number {
  return maxRuns === null ? Infinity : maxRuns - runCount;
}

/** A plan that settles nothing. */
export function standingPlan({ cursor, waitingTick }: Pick<PlannedSchedule, "cursor" | "waitingTick">): Plan {
  return { skips: [], runs: [], cursor: cursor.getTime(), waiting: waitingTick?.getTime() ?? null };
}

/**
 * Decides what becomes of the ticks after the cursor and up to now. It does no I/O and reads no clock.
 * The rules take their stretches of time in order, each from where the last one stopped:
 *
 *     cursor ── disabled ──┼── undeclared ──┼── missed ──┼── overlap, superseded, waiting or run ── now
 *                                           └────── or excluded, wherever a calendar says so ────────┘
 */
export function planTicks(
  schedule: PlannedSchedule,
  timing: PlannedTiming,
  now: number,
  options: PlanOptions = {},
): Plan {
  const { overlap, liveJobId } = schedule;
  const onTime = now - dueOffset(schedule);
  const { upTo = onTime, skipsDueTicks } = options;
  const plan = standingPlan(schedule);

  function skipSpan(span: Span, cause: Cause): void {
    const why: Cause = span.calendar === null ? cause : { reason: "excluded", skippedFor: span.calendar };
    plan.skips.push(...skipTicks(timing, why, span.after, span.upTo));
  }

  function skipUpTo(end: number, cause: Cause): void {
    for (const span of spansOf(timing, plan.cursor, end)) skipSpan(span, cause);
    plan.cursor = Math.max(plan.cursor, end);
  }

  /** Leaves unsettled the newest tick up to `end` that is not excluded, and says whether there is one. */
  function skipAllButNewest(end: number, cause: Cause): boolean {
    const span = spansOf(timing, plan.cursor, end).findLast(({ calendar }) => calendar === null);
    const newest = span ? timing.previous(span.upTo + 1) : null;
    if (newest === null || newest <= plan.cursor) return false;
    skipUpTo(newest - 1, cause);
    return true;
  }

  function skipWaiting(cause: Cause): void {
    if (plan.waiting !== null) plan.skips.push(skipOne(cause, plan.waiting));
    plan.waiting = null;
  }

  /** To a schedule that is off, calendars make no difference. */
  function skipWhileOff(end: number, cause: Cause): void {
    skipWaiting(cause);
    skipSpan({ calendar: null, after: plan.cursor, upTo: end }, cause);
    plan.cursor = Math.max(plan.cursor, end);
  }

  /** Adds the ticks that are left to the runs, until there are `most`. */
  function runTheRest(most: number): void {
    for (const span of spansOf(timing, plan.cursor, upTo)) {
      if (plan.runs.length >= most) break;
      if (span.calendar !== null) skipSpan(span, { reason: "excluded" });
      else plan.runs.push(...listTicks(timing, span.after, span.upTo, most - plan.runs.length));
    }
    plan.cursor = Math.max(plan.cursor, plan.runs[most - 1] ?? upTo);
  }

  const blocked: Cause = { reason: "overlap", jobId: liveJobId };
  const superseded: Cause = { reason: "superseded", jobId: liveJobId };
  const runsLeft = runsLeftOf(schedule);
  if (runsLeft <= 0) {
    skipWaiting(blocked);
    return { ...plan, cursor: Math.max(plan.cursor, upTo) };
  }

  const pauseEnd = Math.min(upTo, schedule.disabledUntil?.getTime() ?? upTo);
  if (schedule.disabledAt) skipWhileOff(pauseEnd, { reason: "disabled" });
  if (schedule.retiredAt) skipWhileOff(upTo, { reason: "undeclared" });

  if (schedule.external) {
    skipWaiting(superseded);
    const newest = skipsDueTicks ? timing.previous(upTo + 1) : null;
    skipUpTo(Math.min(onTime, (newest ?? Infinity) - 1), { reason: "missed", skippedFor: externalWork });
    if (skipsDueTicks) skipUpTo(upTo, { reason: "disabled" });
    if (options.endsWaitForPings) skipUpTo(upTo, { reason: "superseded" });
    return plan;
  }

  const lastMissedInstant = onTime - schedule.graceMs - 1;
  if (skipsDueTicks) {
    skipUpTo(Math.min(lastMissedInstant, (timing.previous(upTo + 1) ?? 0) - 1), { reason: "missed" });
    skipUpTo(upTo, { reason: "disabled" });
  }
  if (schedule.catchUp === "coalesce") skipAllButNewest(lastMissedInstant, { reason: "missed" });
  else skipUpTo(lastMissedInstant, { reason: "missed" });

  const isBlocked = overlap !== "allow" && liveJobId !== null;
  if (isBlocked && overlap === "skip") {
    skipWaiting(blocked);
    skipUpTo(upTo, blocked);
  } else if (overlap !== "allow" && skipAllButNewest(upTo, superseded)) {
    skipWaiting(superseded);
  }

  if (plan.waiting !== null) plan.runs.push(plan.waiting);
  runTheRest(isBlocked ? Infinity : Math.min(mostRunsInAPass, runsLeft));
  plan.waiting = isBlocked ? (plan.runs.pop() ?? null) : null;
  return plan;
}

/** All the ticks due, however many passes they would have taken. */
export function planWholly(
  schedule: PlannedSchedule,
  timing: PlannedTiming,
  now: number,
  options: PlanOptions,
): Plan {
  const plan = planTicks(schedule, timing, now, options);
  for (let last = plan; last.runs.length >= mostRunsInAPass;) {
    const runCount = schedule.runCount + plan.runs.length;
    last = planTicks(
      { ...schedule, cursor: new Date(last.cursor), waitingTick: null, runCount },
      timing,
      now,
      options,
    );
    plan.skips.push(...last.skips);
    plan.runs.push(...last.runs);
    plan.cursor = last.cursor;
  }
  return plan;
}
