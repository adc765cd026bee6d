// Timings for tests: by hand, and drawn at random.
import fc from "fast-check";
import type { CalendarDays } from "../db/vocabulary.ts";
import { edgesOf } from "../scheduler/timing/exclusions.ts";
import { timingOf, type Timing, type TimingSpec } from "../scheduler/timing/index.ts";

export const dayMs = 86_400_000;

export function specWith(fields: Partial<TimingSpec>): TimingSpec {
  return {
    cron: "",
    timeZone: "UTC",
    dialect: "strict",
    dayMatch: "either",
    repeatedHour: "first",
    ...fields,
  };
}

export function timingWith(fields: Partial<TimingSpec>): Timing {
  return timingOf(specWith(fields));
}

const clocks = new Map<string, Intl.DateTimeFormat>();

/** What a zone's clock shows, by Intl alone. */
export function wallAt(timeZone: string, instant: number): number {
  const clock =
    clocks.get(timeZone) ??
    new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short", timeStyle: "medium" });
  clocks.set(timeZone, clock);
  return Date.parse(`${clock.format(instant).replace(" ", "T")}Z`);
}

/** A few days and windows in the fortnight on each side of an instant. */
export function calendarsAround(instant: number): fc.Arbitrary<CalendarDays> {
  const day = Math.floor(instant / dayMs);
  const span = (reach: number, longest: number) =>
    fc.tuple(fc.integer({ min: -reach, max: reach }), fc.integer({ min: 1, max: longest }));
  const halfHours = (count: number) => day * dayMs + count * 1_800_000;
  return fc.record({
    days: fc
      .array(span(14, 3), { maxLength: 4 })
      .map((spans) => edgesOf(spans.map(([from, length]) => [day + from, day + from + length]))),
    weekdays: fc.constantFrom([], [], [0, 6], [3]),
    windows: fc
      .array(span(150, 100), { maxLength: 2 })
      .map((spans) => edgesOf(spans.map(([from, length]) => [halfHours(from), halfHours(from + length)]))),
  });
}

/** Independent of the engine's own search. */
export function isExcluded(
  { days, weekdays, windows }: CalendarDays,
  timeZone: string,
  instant: number,
): boolean {
  const wall = wallAt(timeZone, instant);
  const isWithin = (edges: number[], value: number) =>
    edges.some((edge, index) => index % 2 === 0 && edge <= value && value < edges[index + 1]!);
  return (
    weekdays.includes(new Date(wall).getUTCDay()) ||
    isWithin(days, Math.floor(wall / dayMs)) ||
    isWithin(windows, instant)
  );
}
