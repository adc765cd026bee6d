// Where a schedule stands once a plan has been carried out.
import type { Progress } from "../../db/queries/schedules/commit.ts";
import type { PassSchedule } from "../../db/queries/schedules/stored.ts";
import type { Timing } from "../timing/index.ts";
import { dueOffset, runsLeftOf, type Plan } from "./planner.ts";

type Standing = Pick<
  PassSchedule,
  "name" | "spreadMs" | "external" | "graceMs" | "maxRuns" | "runCount" | "nextTick" | "finishedAt"
>;

/** Without a timing, it only records the plan. `runs` is how many jobs count towards `maxRuns`. */
export function progressOf(
  schedule: Standing,
  timing: Timing | undefined,
  { cursor, waiting }: Pick<Plan, "cursor" | "waiting">,
  runs: number,
): Progress {
  const { maxRuns } = schedule;
  const runCount = maxRuns === null ? 0 : schedule.runCount + runs;
  let { nextTick } = schedule;
  let isFinished = schedule.finishedAt !== null;
  if (runsLeftOf({ maxRuns, runCount }) <= 0) {
    [nextTick, isFinished] = [null, true];
  } else if (timing) {
    const tick = timing.next(cursor);
    nextTick = tick === null ? null : new Date(tick + dueOffset(schedule));
    // Whether a follower is finished depends on what it follows.
    if (!timing.isUntimed) isFinished = tick === null && timing.hasEnd === true;
  }
  const waitingTick = waiting === null ? null : new Date(waiting);
  return {
    cursor: new Date(cursor),
    nextTick,
    runCount,
    waitingTick,
    isFinished: isFinished && !waitingTick,
  };
}

/** The stored `nextTick` is when that tick is due, which its spread or the wait for its ping puts later. */
export function comingTick(schedule: Standing): Date | null {
  return schedule.nextTick && new Date(schedule.nextTick.getTime() - dueOffset(schedule));
}
