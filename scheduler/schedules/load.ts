import type { TimingUse } from "../../db/queries/schedules/list.ts";
import type { Timing } from "../../db/queries/schedules/stored.ts";
import { hourMs, minuteMs } from "../cron/timing.ts";
import type { LoadBucket } from "./shapes.ts";
import { listTicks } from "./skips.ts";
import { resolve, timingKey } from "./timing.ts";

/** The values, from 0 to 59, that a canonical second or minute field names. */
function valuesOf(field: string): number[] {
  const timing: Timing = {
    cron: `${field} * * * * *`,
    timeZone: "UTC",
    dialect: "extended",
    dayMatch: "either",
    repeatedHour: "first",
  };
  return listTicks(resolve(timing).ticks!, -1, minuteMs - 1, 60).map((tick) => tick / 1000);
}

/** Timings that fire in the same hours, with their ticks in each minute of such an hour. */
interface HourGroup {
  hours: Timing;
  ticksByMinute: number[];
}

function groupByHours(timings: TimingUse[]): HourGroup[] {
  const groups = new Map<string, HourGroup>();
  const fieldValues = new Map<string, number[]>();
  const values = (field: string): number[] =>
    fieldValues.get(field) ?? fieldValues.set(field, valuesOf(field)).get(field)!;

  for (const timing of timings) {
    const canonical = resolve(timing).ticks?.cron.canonical;
    if (canonical === undefined || timing.activeCount === 0) continue;
    const [second, minute, ...rest] = canonical.split(" ") as [string, string, ...string[]];
    const hours = { ...timing, cron: `0 0 ${rest.join(" ")}` };
    const key = timingKey(hours);
    const group = groups.get(key) ?? { hours, ticksByMinute: new Array<number>(60).fill(0) };
    groups.set(key, group);
    for (const value of values(minute)) {
      group.ticksByMinute[value]! += values(second).length * timing.activeCount;
    }
  }
  return [...groups.values()];
}

/**
 * Counts ticks into buckets of whole minutes. It walks hours rather than ticks, of which a fortnight can hold
 * millions; the price is that ticks in an hour that a clock change cuts may land up to an hour off.
 */
export function countLoad(timings: TimingUse[], from: number, to: number, bucketMs: number): LoadBucket[] {
  const counts = new Array<number>(Math.ceil((to - from) / bucketMs)).fill(0);
  for (const { hours, ticksByMinute } of groupByHours(timings)) {
    const busyMinutes = [...ticksByMinute.entries()].filter(([, ticks]) => ticks > 0);
    for (const hour of listTicks(resolve(hours).ticks!, from - hourMs, to, Infinity)) {
      for (const [minute, ticks] of busyMinutes) {
        const bucket = Math.floor((hour + minute * minuteMs - from) / bucketMs);
        if (bucket >= 0 && bucket < counts.length) counts[bucket]! += ticks;
      }
    }
  }
  return counts.map((ticks, bucket) => ({ start: new Date(from + bucket * bucketMs), ticks }));
}
