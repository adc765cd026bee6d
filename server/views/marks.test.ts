import { expect, test } from "vitest";
import { runStatsOf, type Mark } from "./marks.ts";

function runs(outcome: Mark["outcome"], ...durations: number[]): Mark[] {
  return durations.map((durationMs) => ({ at: new Date(0), outcome, durationMs }));
}

test("only finished runs count, and only completed ones set the usual duration", () => {
  const stats = runStatsOf([
    ...runs("Completed", 100, 300),
    ...runs("Failed", 1),
    ...runs("Deleted", 1),
    ...runs("Skipped", 0),
  ]);
  expect(stats).toMatchObject({ completed: 2, usualDurationMs: 200, trend: null });
  expect(stats.runs).toHaveLength(3);
});

test("the trend compares halves, and ignores one outlier and a few milliseconds", () => {
  const trend = (...durations: number[]) => runStatsOf(runs("Completed", ...durations)).trend;
  expect(trend(100, 100, 100, 100, 100, 300, 300, 300, 300, 300)).toBe(3);
  expect(trend(100, 100, 100, 100, 100, 100, 100, 100, 100, 9000)).toBe(1);
  expect(trend(1, 1, 1, 1, 1, 5, 5, 5, 5, 5)).toBe(1);
});
