import { describe, expect, test } from "vitest";
import { timingOf, timingWarnings, type Timing, upcomingTicks, type TimingSpec } from "../index.ts";

const now = new Date("2026-01-01T00:00Z");
const newYork = { timeZone: "America/New_York" };

function timing(cron: string, rest: Partial<TimingSpec> = {}): Timing {
  return timingOf({
    cron,
    timeZone: "UTC",
    dialect: "extended",
    dayMatch: "either",
    repeatedHour: "first",
    ...rest,
  });
}

describe("warnings", () => {
  test.each<[string, Partial<TimingSpec>, string, RegExp]>([
    ["0 0 31 4 *", {}, "never", /never fires/],
    ["0 0 31 * *", {}, "short-months", /day 31 in February, April, June, September and November/],
    ["0 0 15,30 * *", {}, "short-months", /day 30 in February,/],
    ["0 0 29 2 *", {}, "short-months", /February outside leap years/],
    ["*/7 * * * *", {}, "uneven-step", /one gap is 4 minutes instead of 7/],
    ["*/59 * * * * *", {}, "uneven-step", /one gap is 1 second instead of 59/],
    ["0 */5 * * *", {}, "uneven-step", /one gap is 4 hours/],
    ["0 0 */2 * *", {}, "uneven-step", /starts over every month/],
    ["* 3 * * *", {}, "every-minute", /write "0 3 \* \* \*"/],
    ["* */5 * * * *", {}, "every-minute", /write "0 \*\/5 \* \* \* \*"/],
    ["*/15 * * * *", newYork, "repeated-hour", /2026-11-01.*01:00 to 02:00/],
    ["0 * * * *", newYork, "repeated-hour", /2026-11-01/],
  ])("%s %j: %s", (cron, rest, kind, message) => {
    expect(timingWarnings(timing(cron, rest), { now })).toMatchObject([
      { kind, message: expect.stringMatching(message) },
    ]);
  });

  test.each<[string, Partial<TimingSpec>]>([
    ["*/15 * * * *", {}],
    ["5-59/10 * * * *", {}],
    ["0 9-17/5 * * *", {}],
    ["* 9-17 * * *", {}],
    ["0 0 31 1,3 *", {}],
    ["0 0 28-31 * *", {}],
    ["0 0 30,L * *", {}],
    ["0 0 1 */3 *", {}],
    ["30 1 * * *", newYork],
    ["*/15 9-17 * * *", newYork],
    ["*/15 * * * *", { ...newYork, repeatedHour: "both" }],
  ])("%s %j has none", (cron, rest) => expect(timingWarnings(timing(cron, rest), { now })).toEqual([]));

  test("a usual run longer than the shortest interval", () => {
    const warningsAt = (usualDurationMs: number) =>
      timingWarnings(timing("0,10 3 * * *"), { now, usualDurationMs });
    expect(warningsAt(9 * 60_000)).toEqual([]);
    expect(warningsAt(12 * 60_000)[0]?.message).toMatch(/12 minutes.*10 minutes apart/);
  });
});

describe("upcoming ticks", () => {
  const notes = (of: Timing, after: string) =>
    upcomingTicks(of, new Date(after), 3).map((tick) => tick.clockChange);

  test("flag a tick that a gap moves", () => {
    expect(notes(timing("30 2 * * *", newYork), "2026-03-07")).toEqual([
      null,
      "Clocks go forward 1 hour: 02:30 does not exist, so it fires at 03:00.",
      null,
    ]);
  });

  test("flag both passes of a repeated time", () => {
    const both = timing("45 1 * * *", { timeZone: "Australia/Lord_Howe", repeatedHour: "both" });
    expect(notes(both, "2026-04-04")).toEqual([
      "Clocks go back 30 minutes: 01:45 comes twice, and this is the first.",
      "Clocks go back 30 minutes: 01:45 comes twice, and this is the second.",
      null,
    ]);
  });

  test("flag the first tick after a change that touches none", () => {
    const flagged = notes(timing("0 9 1 * *", newYork), "2026-02-15");
    expect(flagged).toEqual([null, "Clocks go forward 1 hour before this tick.", null]);
  });

  test("are none for a cron that never fires", () =>
    expect(notes(timing("0 0 31 4 *"), "2026-01-01")).toEqual([]));
});
