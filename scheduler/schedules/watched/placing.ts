// Where a ping belongs. It does no I/O and reads no clock.
import type { WatchedRun } from "../../../db/queries/schedules/watched.ts";
import { noEndReported, type JobState } from "../../../db/vocabulary.ts";
import type { Timing } from "../../timing/index.ts";
import { minuteMs, secondMs } from "../../timing/units.ts";

export type Reported = Extract<JobState, "Processing" | "Completed" | "Failed">;

/** For a host whose clock is ahead. A frequent schedule gets a tenth of the time between its ticks. */
const mostEarlyMs = minuteMs;
/** Where there is no tick to go by, the same news within this time is a repeat. */
const untimedRepeatMs = 10 * secondMs;

export interface Place {
  /** Null where there has been none yet. */
  tick: number | null;
  /** A run from this instant on is of the same occasion. */
  since: number;
}

/** The newest tick that has come; or the next, if that is near and no earlier one still waits. `cursor` is past all missed ticks. */
export function placeOf(timing: Pick<Timing, "next" | "previous">, cursor: number, now: number): Place {
  const [newest, next] = [timing.previous(now + 1), timing.next(now)];
  if (next !== null && (newest === null || newest <= cursor)) {
    const since = next - Math.min(mostEarlyMs, (next - (newest ?? -Infinity)) / 10);
    if (now >= since) return { tick: next, since };
  }
  return { tick: newest, since: newest ?? now - untimedRepeatMs };
}

/** Whether nobody knows how it ended. Cancelling a watched run only stops the wait. */
function lacksEnd({ state, jobId, errorName }: WatchedRun): boolean {
  return (
    jobId !== null && (state === "Processing" || state === "Deleted" || errorName === noEndReported.name)
  );
}

/** What a ping is to the run of its id or, where it has none, to the schedule's last run. */
export function meaningOf(
  reported: Reported,
  hasId: boolean,
  run: WatchedRun | undefined,
  { since }: Place,
): "end" | "repeat" | "new" {
  if (!run) return "new";
  const isEnd = reported !== "Processing";
  if (hasId) return isEnd && lacksEnd(run) ? "end" : "repeat";
  const isOfThisTick = run.scheduledFor.getTime() >= since;
  if (isEnd && (run.state === "Processing" || (isOfThisTick && lacksEnd(run)))) return "end";
  // A run that went on into this tick has just ended, and it is that end which comes again.
  const isEcho =
    isEnd &&
    run.startedAt !== null &&
    run.endedMs !== null &&
    run.endedMs < untimedRepeatMs &&
    Number(run.finishedAt) >= since;
  return (isOfThisTick || isEcho) && (!isEnd || run.state === reported) ? "repeat" : "new";
}
