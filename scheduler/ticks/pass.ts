import { findDue, findPressing, type DueSchedule } from "../../db/queries/schedules/due.ts";
import { skipReasons } from "../../db/vocabulary.ts";
import { batchSize, inBatches } from "../batches.ts";
import type { TickCounts } from "../events.ts";
import type { Context } from "../runtime/context.ts";
import { beginTask } from "../runtime/task-history.ts";
import { clauses, counted } from "../words.ts";
import { planTicks } from "./planner.ts";
import { commitSettlements, tallyEntries, type Settlement } from "./settle.ts";
import { resolve } from "./timing-in-force.ts";

/** Two are under way at once, and with more rows in memory the heap grows far for no gain in speed. */
const dueBatchSize = batchSize / 2;

export const longPassMs = 1000;
/** How often a long pass turns from its backlog to the ticks that have come since. */
const turnEveryMs = 250;

export interface Unresolvable {
  id: string;
  name: string;
  message: string;
}

/** Enables schedules whose pause has run out, but for locked ones. Gives how many, and the ticks that it settled on the way. */
export type EndPauses = (context: Context, names: string[]) => Promise<{ found: number; counts: TickCounts }>;

interface Pass {
  /** How many schedules it advanced. */
  settled: number;
  counts: TickCounts[];
  /** By id. */
  unresolvable: Map<string, Unresolvable>;
  /** Names of schedules whose pause has run out. Enabling them takes a lock, so it waits until the rest are done. */
  resuming: Set<string>;
}

function planBatch(pass: Pass, due: DueSchedule[]): Settlement[] {
  const settlements: Settlement[] = [];
  for (const schedule of due) {
    const { timing, error } = resolve(schedule);
    if (error) {
      pass.unresolvable.set(schedule.id, { id: schedule.id, name: schedule.name, message: error.message });
    } else if (schedule.disabledUntil && schedule.disabledUntil.getTime() <= schedule.nowMs) {
      pass.resuming.add(schedule.name);
    } else {
      settlements.push({
        plan: planTicks(schedule, timing, schedule.nowMs),
        schedule,
        source: "tick",
        timing,
      });
    }
  }
  return settlements;
}

async function settleBatch(
  { database, signals, events }: Context,
  pass: Pass,
  due: DueSchedule[],
): Promise<void> {
  const { advances, entries, leavesWork } = await commitSettlements(database, planBatch(pass, due));
  pass.settled += advances.length;
  if (leavesWork) signals.send("follow-ups");
  if (entries.length === 0) return;
  const counts = tallyEntries(entries);
  if (counts.run) signals.send("jobs");
  events.announce("ticks", counts);
  pass.counts.push(counts);
}

function describe({ counts }: Pass): string {
  const total = (outcome: keyof TickCounts): number =>
    counts.reduce((sum, batch) => sum + (batch[outcome] ?? 0), 0);
  const skips = skipReasons.filter(total).map((reason) => counted(total(reason), reason, reason));
  return clauses([
    `scheduled ${counted(total("run"), "recurring job")}`,
    skips.length > 0 && `skipped ${skips.join(", ")}`,
  ]);
}

/** What was due at the start is judged as of then, so no tick is missed for its place in the line. */
async function* dueBatches(
  { database, settings, clock }: Context,
  goOn: () => boolean,
): AsyncGenerator<DueSchedule[]> {
  let turnsAtMs = clock.elapsedMs() + longPassMs;
  let due: DueSchedule[] = [];
  do {
    if (due.length > 0 && clock.elapsedMs() >= turnsAtMs) {
      turnsAtMs = clock.elapsedMs() + turnEveryMs;
      yield findPressing(database, dueBatchSize / 2, due[0]!.nowMs, settings.environment);
    }
    yield (due = await findDue(database, dueBatchSize, due.at(-1), settings.environment));
  } while (goOn() && due.length === dueBatchSize);
}

/** Settles all that is due, a batch at a time, for as long as `goOn` says so. */
export async function makePass(
  context: Context,
  endPauses: EndPauses,
  goOn: () => boolean,
): Promise<Pick<Pass, "settled" | "unresolvable">> {
  const recordLine = beginTask(context, "scheduler");
  const pass: Pass = { settled: 0, counts: [], unresolvable: new Map(), resuming: new Set() };
  const batches = dueBatches(context, goOn);
  async function settleBatches(): Promise<void> {
    for await (const due of batches) await settleBatch(context, pass, due);
  }
  // One plans while the other waits for its commit.
  await Promise.all([settleBatches(), settleBatches()]);

  for (const names of inBatches([...pass.resuming])) {
    const { found, counts } = await endPauses(context, names);
    pass.settled += found;
    if (Object.keys(counts).length > 0) pass.counts.push(counts);
  }
  if (pass.counts.length > 0) await recordLine(describe(pass));
  return pass;
}
