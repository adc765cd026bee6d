import { dayMs } from "./units.ts";
import { zoneNamed } from "./zone.ts";
import { instantOf, wallOf } from "./zoned.ts";

/** A zone's days, counted from the epoch. */
export interface LocalDays {
  dayOf(instant: number): number;
  startOf(day: number): number;
}

export function localDays(timeZone: string): LocalDays {
  const zone = zoneNamed(timeZone);
  const startOf = (day: number): number => instantOf(zone, day * dayMs);
  function dayOf(instant: number): number {
    const day = Math.floor(wallOf(zone, instant) / dayMs);
    // Where clocks go back across midnight, the next day has already begun once.
    return instant < startOf(day + 1) ? day : day + 1;
  }
  return { dayOf, startOf };
}
