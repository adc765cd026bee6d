import { expect, test } from "vitest";
import { timingWith } from "../../../test/timings.ts";
import { firstPattern, monthDays, patternOf, ruleOf, units, type Pattern } from "./pattern";

test("every pattern of the builder is a valid rule, and is read back from it", () => {
  for (const unit of Object.keys(units)) {
    for (const day of Object.keys(monthDays)) {
      const rule = ruleOf({
        ...firstPattern,
        unit,
        day,
        interval: "2",
        weekdays: [5, 0],
        time: "17:05",
      } as Pattern);
      expect(ruleOf(patternOf(rule)!)).toBe(rule);
      expect(timingWith({ rrule: rule }).describe()).toMatch(/^At 05:05 PM, every 2 /);
    }
  }
});

test("a typed rule moves the controls only if they can say all of it", () => {
  expect(patternOf("rrule:byday=mo;freq=weekly;interval=2;byhour=9")).toEqual({
    ...firstPattern,
    interval: "2",
  });
  expect(patternOf(ruleOf({ ...firstPattern, interval: "", time: "" }))).toMatchObject({
    interval: "",
    time: "",
  });
  for (const rule of [
    "FREQ=DAILY;BYHOUR=9,17",
    "FREQ=DAILY;BYHOUR=9;COUNT=3",
    "FREQ=HOURLY",
    "FREQ=WEEKLY;BYHOUR=9",
    "FREQ=MONTHLY;BYDAY=5MO;BYHOUR=9",
  ]) {
    expect(patternOf(rule)).toBeNull();
  }
});
