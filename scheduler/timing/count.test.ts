import fc from "fast-check";
import { expect, test } from "vitest";
import { calendarsAround, dayMs, timingWith } from "../../test/timings.ts";
import { countTicks, listTicks, type TimingSpec } from "./index.ts";

const changes = {
  "America/New_York": ["2026-03-08T07:00Z", "2026-11-01T06:00Z"],
  "Australia/Lord_Howe": ["2026-04-04T15:00Z", "2026-10-03T15:30Z"],
  "Pacific/Chatham": ["2026-04-04T14:00Z", "2026-09-26T14:00Z"],
  "Antarctica/Troll": ["2026-03-29T01:00Z", "2026-10-25T01:00Z"],
};

test.each(Object.entries(changes))(
  "counting agrees with walking, around the clock changes of %s",
  (timeZone, instants) => {
    for (const change of instants.map(Date.parse)) {
      const near = fc.integer({ min: change - 2 * dayMs, max: change + 2 * dayMs });
      const specs = fc.record({
        kind: fc.constantFrom<Partial<TimingSpec>>(
          { cron: "*/7 * * * *" },
          { cron: "0,40 10-50/20 1-3 * * *" },
          { cron: "30 2 * * *", repeatedHour: "both" },
          { cron: "*/15 * * * *", repeatedHour: "both" },
          { every: 777_000, anchor: change - dayMs },
          { rrule: "FREQ=MINUTELY;INTERVAL=50", anchor: change - 3 * dayMs },
        ),
        bounds: fc.option(
          fc.tuple(near, near).map((ends) => ({ startAt: Math.min(...ends), endAt: Math.max(...ends) })),
        ),
        calendar: fc.option(calendarsAround(change)),
        shift: fc.constantFrom(undefined, "next" as const),
      });
      fc.assert(
        fc.property(specs, near, near, ({ kind, bounds, calendar, shift }, from, to) => {
          const except = calendar && { except: ["off"], calendars: { off: calendar }, shift };
          const timing = timingWith({ ...kind, ...bounds, ...except, timeZone });
          expect(countTicks(timing, from, to)).toBe(listTicks(timing, from - 1, to - 1, Infinity).length);
        }),
        { numRuns: 150 },
      );
    }
  },
);

test("a year of seconds is counted without walking them", () => {
  const timing = timingWith({ cron: "* * * * * *", timeZone: "Europe/Paris", repeatedHour: "both" });
  expect(countTicks(timing, Date.UTC(2026, 0), Date.UTC(2027, 0))).toBe(365 * 86_400);
});
