import { expect, test } from "vitest";
import { rulesOf, scaleOf } from "./scale";

function labels(from: string, to: string, zone: string) {
  return rulesOf(scaleOf({ from, now: from, to }), zone).map((rule) => rule.label);
}

test("rules stand at round wall times through a clock change", () => {
  expect(labels("2026-03-08T04:30Z", "2026-03-09T04:30Z", "America/New_York")).toEqual([
    "Sun 8",
    "06:00",
    "12:00",
    "18:00",
    "Mon 9",
  ]);
});

test("rules follow a zone that is off the hour", () => {
  expect(labels("2026-03-08T00:00Z", "2026-03-11T00:00Z", "Asia/Kathmandu")).toEqual([
    "Mon 9",
    "Tue 10",
    "Wed 11",
  ]);
});
