import { readNow, type Session } from "../../db/database.ts";
import type { StoredSchedule } from "../../db/queries/schedules/stored.ts";
import { lockSchedules, saveSchedules } from "../../db/queries/schedules/write.ts";
import { recordAudit, type AuditEvent } from "../../db/queries/system/audit.ts";
import { inBatches, inputLength } from "../batches.ts";
import type { TickCounts } from "../events.ts";
import type { Context } from "../runtime/context.ts";
import { mostRunsInAPass, planTicks } from "./planner.ts";
import { commitSettlements, countTicks, type Settlement } from "./settle.ts";
import { resolve, tickAfter, timingKey } from "./timing.ts";

export interface Change {
  after: StoredSchedule;
  audit?: Pick<AuditEvent, "actor" | "action" | "changes">;
}

/** Gives null to leave the schedule as it is. */
export type Decide = (schedule: StoredSchedule, now: Date) => Change | null;

/** A transaction that changes schedules, with a tally of the ticks that it settles on the way. */
export interface ScheduleWriter {
  session: Session;
  counts: TickCounts;
}

/** Runs a transaction, and tells the schedulers and workers about it once it has committed. */
export async function writeSchedules<Result>(
  { database, signals, events }: Context,
  work: (writer: ScheduleWriter) => Promise<Result>,
): Promise<Result> {
  const { result, counts } = await database.transaction(async (session) => {
    const counts: TickCounts = {};
    return { result: await work({ session, counts }), counts };
  });
  signals.send("schedules");
  if (counts.run) signals.send("jobs");
  if (Object.keys(counts).length > 0) events.emit("ticks", counts);
  return result;
}

function tickRules(schedule: StoredSchedule): string {
  const { disabledAt, disabledUntil, retiredAt } = schedule;
  return [timingKey(schedule), !disabledAt, disabledUntil?.getTime(), !retiredAt].join();
}

/** All the ticks due, however many passes they would have taken. */
function settleWholly(schedule: StoredSchedule, now: Date): Settlement[] {
  const { ticks } = resolve(schedule);
  if (!ticks) return [];
  let plan = planTicks(schedule, ticks, now.getTime());
  const { skips, runs } = plan;
  while (plan.runs.length >= mostRunsInAPass && plan.cursor < now.getTime()) {
    plan = planTicks({ ...schedule, cursor: new Date(plan.cursor) }, ticks, now.getTime());
    runs.push(...plan.runs);
  }
  if (skips.length + runs.length === 0) return [];
  return [{ schedule, skips, runs, cursor: plan.cursor, source: "tick", nextTick: schedule.nextTick }];
}

function rearm(schedule: StoredSchedule, now: Date): StoredSchedule {
  const { ticks } = resolve(schedule);
  // Its ticks are left to a node that can tell them.
  if (!ticks) return schedule;
  const cursor = now > schedule.cursor ? now : schedule.cursor;
  return { ...schedule, cursor, nextTick: tickAfter(ticks, cursor) };
}

/**
 * Locks the schedules and changes them. Where a change bears on ticks, those already due are first settled under
 * the old state, and the new state holds from now. Gives how many it found, and how many it changed.
 */
export async function changeSchedules(
  { session, counts }: ScheduleWriter,
  names: readonly string[],
  decide: Decide,
): Promise<{ found: number; changed: number }> {
  const locked = await lockSchedules(session, names);
  const now = await readNow(session);

  const settlements: Settlement[] = [];
  const changed: StoredSchedule[] = [];
  const audits: AuditEvent[] = [];
  for (const before of locked) {
    const change = decide(before, now);
    if (!change) continue;
    const bearsOnTicks = tickRules(before) !== tickRules(change.after);
    if (bearsOnTicks && resolve(change.after).ticks) settlements.push(...settleWholly(before, now));
    changed.push(bearsOnTicks ? rearm(change.after, now) : change.after);
    if (change.audit) audits.push({ ...change.audit, targetType: "schedule", target: before.name });
  }

  countTicks((await commitSettlements(session, settlements)).entries, counts);
  for (const batch of inBatches(changed, inputLength)) await saveSchedules(session, batch);
  await recordAudit(session, audits);
  return { found: locked.length, changed: changed.length };
}
