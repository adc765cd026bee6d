// Which ticks a backfill runs.
import type { Session } from "../../db/database.ts";
import type { Reach } from "../../db/queries/book/spans.ts";
import type { StoredSchedule } from "../../db/queries/schedules/stored.ts";
import type { BackfillChoice } from "../../db/vocabulary.ts";
import {
  countStanding,
  listStanding,
  spansIn,
  standingsOf,
  type TickedEntry,
  type TickedSpan,
} from "../book/spans.ts";
import { fieldError } from "../errors.ts";
import { comingRuns } from "../schedules/preview.ts";
import { resolve, specOf } from "../ticks/timing-in-force.ts";
import { holds, listTicks, timingOf } from "../timing/index.ts";
import { formatCount } from "../words.ts";
import { mostBackfilled, type BackfillPlan } from "./shapes.ts";

/** A tick that has no entry yet is still the scheduler's to run. */
export function isChosen({ wait, outcome, skipReason }: TickedSpan, choice: BackfillChoice): boolean {
  if (choice === "missed") return skipReason === "missed";
  return !wait && (choice === "all" || (outcome !== "completed" && outcome !== "live"));
}

export interface Choice {
  from: number;
  to: number;
  only: BackfillChoice;
  skipExcluded: boolean;
}

export interface ChosenTick {
  tick: number;
  was: keyof BackfillPlan["were"];
}

function checkCount(count: number): void {
  if (count <= mostBackfilled) return;
  const message = `A backfill runs at most ${formatCount(mostBackfilled)} ticks, and this range has more. Take it in parts.`;
  throw fieldError({ field: "to", code: "invalid_input", message });
}

/** An interval that counts from when it was stored goes back from there in the same steps. */
function reachingBack(schedule: StoredSchedule): StoredSchedule {
  const { anchorMs } = schedule;
  if (anchorMs === null || !resolve(schedule).timing) return schedule;
  const { intervalMs } = timingOf({ ...specOf(schedule), except: undefined, shift: undefined });
  return intervalMs ? { ...schedule, anchorMs: anchorMs % intervalMs } : schedule;
}

/** Where the book does not reach, the ticks are those that today's timing would have run. */
async function unrecordedTicks(
  session: Session,
  schedule: StoredSchedule,
  { createdAt, forgottenBefore }: Reach,
  { from, to }: Choice,
  spans: TickedEntry[],
): Promise<ChosenTick[]> {
  const upTo = Math.min(to - 1, Math.max(Number(createdAt), Number(forgottenBefore) - 1));
  if (upTo < from) return [];
  const runs = await comingRuns(session, { ...reachingBack(schedule), maxRuns: null }, from - 1);
  const ticks = listTicks(runs, from - 1, upTo, mostBackfilled + 1);
  checkCount(ticks.length);
  const singles = new Set(spans.map(({ first }) => first));
  const folds = spans.filter(({ first, last }) => first < last && first <= upTo);
  return ticks
    .filter((tick) => !singles.has(tick) && !folds.some((fold) => holds(fold.ticks, tick)))
    .map((tick) => ({ tick, was: createdAt && tick <= createdAt.getTime() ? "uncreated" : "forgotten" }));
}

/** Oldest first. It refuses too many before it lists any. */
export async function chooseTicks(
  session: Session,
  schedule: StoredSchedule,
  reach: Reach,
  choice: Choice,
): Promise<ChosenTick[]> {
  const { from, to, only, skipExcluded } = choice;
  const [spans = []] = await spansIn(session, [{ schedule, from, to }]);
  const chosen = standingsOf(spans).filter(
    ({ span }) => isChosen(span, only) && !(skipExcluded && span.skipReason === "excluded"),
  );
  const unrecorded = only === "missed" ? [] : await unrecordedTicks(session, schedule, reach, choice, spans);
  checkCount(chosen.reduce((sum, standing) => sum + countStanding(standing, from, to), unrecorded.length));
  const recorded = listStanding(chosen, from, to).map(({ tick, span }): ChosenTick => ({
    tick,
    was: span.outcome === "skipped" ? span.skipReason! : span.outcome,
  }));
  return [...unrecorded, ...recorded].sort((a, b) => a.tick - b.tick);
}
