import { expect, test } from "vitest";
import type { ShownTiming } from "@/scheduler/timing/index";
import { ticksAround } from "./fold-ticks";

const minute = 60_000;
const timing: ShownTiming = {
  cron: "* * * * *",
  timeZone: "UTC",
  dialect: "strict",
  dayMatch: "either",
  repeatedHour: "first",
};
const fold = { first: 100 * minute, last: 200 * minute };

test.each([
  [100, [100, 101, 102]],
  [150.5, [149, 150, 151]],
  [200, [198, 199, 200]],
])("the ticks around minute %d stay inside the fold", (at, minutes) => {
  expect(ticksAround(timing, fold, at * minute, 3)).toEqual(minutes.map((each) => each * minute));
});

test("a timing that no longer resolves still offers the fold's two ends", () => {
  expect(ticksAround({ ...timing, timeZone: "Nowhere/Else" }, fold, fold.last, 5)).toEqual([
    fold.first,
    fold.last,
  ]);
});
