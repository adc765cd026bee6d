import { movement } from "./clock-words.ts";
import { includedTicks } from "./exclusions.ts";
import type { Timing } from "./timing.ts";
import { offsetAt, zoneNamed } from "./zone.ts";

export interface UpcomingTick {
  at: Date;
  /** A sentence, where a change of the clocks touches this tick or came since the one before. */
  clockChange: string | null;
}

/** The next `count` ticks that no calendar excludes, or fewer where there are no more. */
export function upcomingTicks(timing: Timing, after: Date | number, count: number): UpcomingTick[] {
  const zone = zoneNamed(timing.timeZone);
  const included = includedTicks(timing);
  const upcoming: UpcomingTick[] = [];
  for (let previous = Number(after); upcoming.length < count;) {
    const tick = included.next(previous);
    if (tick === null) break;
    const moved = offsetAt(zone, tick) - offsetAt(zone, previous);
    const since = moved === 0 ? null : `Clocks go ${movement(moved)} before this tick.`;
    upcoming.push({ at: new Date(tick), clockChange: timing.clockChangeAt?.(tick) ?? since });
    previous = tick;
  }
  return upcoming;
}
