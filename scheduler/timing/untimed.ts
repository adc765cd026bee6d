// The kinds that the clock gives no ticks.
import { quoted } from "../words.ts";
import type { Timing, TimingSpec } from "./timing.ts";

function untimed(timeZone: string, reading: string): Timing {
  return { timeZone, isUntimed: true, next: () => null, previous: () => null, describe: () => reading };
}

/** Its ticks are handed to it as the other schedule settles its own. */
export function afterTiming({ after, timeZone }: TimingSpec): Timing {
  return untimed(timeZone, `After ${quoted(after!)} completes`);
}

/** A follower's timing with the ticks that it can expect, which can only be searched forwards. */
export function takingTicksFrom(
  upstream: Pick<Timing, "next">,
  follower: Timing,
  { startAt = 0, endAt = Infinity }: Pick<TimingSpec, "startAt" | "endAt">,
): Timing {
  function next(afterMs: number): number | null {
    const tick = upstream.next(Math.max(afterMs, startAt - 1));
    return tick !== null && tick <= endAt ? tick : null;
  }
  return { ...follower, next };
}

export function manualTiming({ timeZone }: TimingSpec): Timing {
  return untimed(timeZone, "Only by hand");
}
