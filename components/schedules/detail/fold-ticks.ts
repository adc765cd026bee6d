import { specOfShown, timingOf, type ShownTiming, type Ticks } from "@/scheduler/timing/index";

export interface Fold {
  first: number;
  last: number;
}

/** Where the browser cannot work out the timing, the fold's two ends are still known. */
const endsOnly: Ticks = { next: () => null, previous: () => null };

function search(fields: ShownTiming): Ticks {
  try {
    // A shift needs the calendars as they then were.
    return fields.shift ? endsOnly : timingOf(specOfShown(fields));
  } catch {
    return endsOnly;
  }
}

/** Up to `count` of a fold's ticks, oldest first, with the one at or before `instant` near their middle. */
export function ticksAround(
  fields: ShownTiming,
  { first, last }: Fold,
  instant: number,
  count: number,
): number[] {
  const timing = search(fields);
  const before = (time: number): number => Math.max(first, timing.previous(time) ?? first);
  const after = (time: number): number => Math.min(last, timing.next(time) ?? last);

  const found = [instant >= last ? last : before(instant + 1)];
  while (found.length < count && (found[0]! > first || found.at(-1)! < last)) {
    if (found.at(-1)! < last) found.push(after(found.at(-1)!));
    if (found[0]! > first && found.length < count) found.unshift(before(found[0]!));
  }
  return found;
}
