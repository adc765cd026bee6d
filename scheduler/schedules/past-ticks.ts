// A change of timing holds from now, but for two cases in which a tick that someone counts on would pass in silence.
import type { StoredSchedule } from "../../db/queries/schedules/stored.ts";
import { readSchedules } from "../../db/queries/schedules/write.ts";
import { spansIn } from "../book/spans.ts";
import { farthestShiftMs, holds, listedTicks, listTicks } from "../timing/index.ts";
import { planWholly } from "../ticks/planner.ts";
import type { Settlement } from "../ticks/settle.ts";
import { optionsIn, resolve, timingKey } from "../ticks/timing-in-force.ts";
import { settleLocked, type ScheduleWriter } from "./writer.ts";

/** New instants of `at` that have passed; or the coming tick, where an edit of a calendar shifts it into the past. */
export function ticksMovedIntoPast(before: StoredSchedule, after: StoredSchedule, now: number): number[] {
  if (!after.timingOptions || timingKey(before) === timingKey(after)) return [];
  const [old, timing] = [resolve(before).timing, resolve(after).timing!];
  const { at, shift } = optionsIn(after);
  if (at) return listTicks(timing, -1, now, Infinity).filter((tick) => !holds(old, tick));

  const isSameButForCalendars =
    timingKey({ ...before, calendarKeys: after.calendarKeys }) === timingKey(after);
  if (!shift || !old || !isSameButForCalendars) return [];
  const [lost, gained] = [old.next(now), timing.previous(now + 1)];
  if (lost === null || gained === null || holds(timing, lost) || holds(old, gained)) return [];
  return lost - gained <= farthestShiftMs ? [gained] : [];
}

/** For locked schedules, by their names. The usual rules decide, so most such ticks are missed. */
export async function settlePastTicks(
  writer: ScheduleWriter,
  past: Map<string, number[]>,
  now: number,
): Promise<void> {
  if (past.size === 0) return;
  const settlements: Settlement[] = [];
  for (const schedule of await readSchedules(writer.session, [...past.keys()])) {
    const timing = resolve(schedule).timing!;
    const ticks = past.get(schedule.name)!;
    const [spans] = await spansIn(writer.session, [{ schedule, from: ticks[0]!, to: ticks.at(-1)! + 1 }]);
    const isOpen = (tick: number): boolean =>
      !spans!.some((span) => span.wait !== "unsettled" && holds(span.ticks, tick));
    const open = {
      ...listedTicks(ticks.filter(isOpen)),
      stretchAt: timing.stretchAt,
    };
    const plan = planWholly({ ...schedule, cursor: new Date(-1) }, open, now, {
      upTo: now,
      endsWaitForPings: true,
    });
    settlements.push({
      plan: { ...plan, cursor: schedule.cursor.getTime() },
      schedule,
      source: "tick",
      timing,
      now,
    });
  }
  await settleLocked(writer, settlements);
}
