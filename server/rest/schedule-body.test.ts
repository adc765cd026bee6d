import { expect, test } from "vitest";
import { Cron } from "../../scheduler/index.ts";
import { checkDescription, scheduleBodySchema } from "./schedule-body.ts";

const check = (body: object) => () => checkDescription(scheduleBodySchema.parse({ job: "j", ...body }), null);

test("the reading of another kind is known again by the body's own timing", () => {
  expect(check({ every: 5_400_000, description: "Every 90 minutes" })).not.toThrow();
  expect(check({ every: 5_400_000, description: "Syncs" })).toThrow(/own words in notes/);
});

test.each([
  "0 8 * * 1-5",
  "*/5 * * * * *",
  "0 9 13 * 5",
  "@weekly",
  "0 0 L * *",
  "0 9 ? JAN MON#2",
  "0 0 * * 7",
])("the reading of %s is known again by its canonical form", (source) => {
  for (const dayMatch of ["either", "both"] as const) {
    const cron = Cron.parse(source, { dialect: "extended", dayMatch });
    expect(check({ description: cron.describe(), canonicalCron: cron.canonical })).not.toThrow();
    expect(check({ description: "Sends the digest", canonicalCron: cron.canonical, cron: "bad" })).toThrow(
      /cannot be set/,
    );
  }
});
