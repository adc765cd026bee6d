import { counted } from "../words.ts";
import { wallTimeAfter } from "./calendar.ts";
import type { Pattern } from "./grammar.ts";
import { ticksOf } from "./ticks.ts";
import { hourMs, minuteMs, type Timing } from "./timing.ts";
import { zoneNamed, type ClockChange } from "./zone.ts";

export interface UpcomingTick {
  at: Date;
  /** A sentence, where a change of the clocks touches this tick or came since the one before. */
  clockChange: string | null;
}

/** Hours and minutes, with seconds where there are any. */
export function wallClock(wall: number): string {
  return new Date(wall).toISOString().slice(11, wall % minuteMs === 0 ? 16 : 19);
}

function movement(by: number): string {
  const size = Math.abs(by);
  const [count, unit] =
    size % hourMs === 0 ? [size / hourMs, "hour"] : [Math.round(size / minuteMs), "minute"];
  return `${by > 0 ? "forward" : "back"} ${counted(count, unit)}`;
}

function offsetAt(time: number, { at, before, after }: ClockChange): number {
  return time < at ? before : after;
}

/** Says how a change moves or repeats this very tick, if it does. */
function effectOn(tick: number, change: ClockChange, pattern: Pattern, timing: Timing): string | null {
  const { at, before, after } = change;
  const clocks = `Clocks go ${movement(after - before)}`;
  if (after > before && tick === at) {
    const lost = wallTimeAfter(pattern, at + before - 1);
    if (lost === null || lost >= at + after) return null;
    return `${clocks}: ${wallClock(lost)} does not exist, so it fires at ${wallClock(at + after)}.`;
  }
  if (tick < at - (before - after) || tick >= at + (before - after)) return null;
  const pass = tick >= at ? "this is the second" : "this is the first";
  const twice = `${wallClock(tick + offsetAt(tick, change))} comes twice`;
  return `${clocks}: ${twice}, and ${timing.repeatedHour === "both" ? pass : "only the first fires"}.`;
}

/** The next `count` ticks, or fewer where the cron has no more. Throws for a bad cron or zone. */
export function upcomingTicks(timing: Timing, after: Date | number, count: number): UpcomingTick[] {
  const ticks = ticksOf(timing);
  const zone = zoneNamed(timing.timeZone);
  const upcoming: UpcomingTick[] = [];
  for (let previous = Number(after); upcoming.length < count;) {
    const tick = ticks.next(previous);
    if (tick === null) break;
    const change = zone.changeNear(tick);
    const moved = offsetAt(tick, change) - offsetAt(previous, zone.changeNear(previous));
    const since = moved === 0 ? null : `Clocks go ${movement(moved)} before this tick.`;
    upcoming.push({
      at: new Date(tick),
      clockChange: effectOn(tick, change, ticks.cron.pattern, timing) ?? since,
    });
    previous = tick;
  }
  return upcoming;
}
