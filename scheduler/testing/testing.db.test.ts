import { expect, onTestFinished, test } from "vitest";
import { defineJob } from "../index.ts";
import { createTestTickbook } from "./index.ts";

test("a year of a daily schedule in New York is 365 runs, and a handler that hangs is left running", async () => {
  const ticks: string[] = [];
  const daily = defineJob({
    name: "daily",
    run: ({ scheduledFor }) => ticks.push(scheduledFor.toISOString()),
  });
  let release = () => {};
  const stuck = defineJob({ name: "stuck", run: () => new Promise<void>((resolve) => (release = resolve)) });
  const engine = await createTestTickbook({
    now: new Date("2026-01-01T05:00Z"),
    patience: 200,
    jobs: [daily, stuck],
    schedules: [{ cron: "0 2 * * *", timeZone: "America/New_York", job: daily }],
  });
  onTestFinished(engine.stop);
  const { jobId } = await engine.jobs.enqueue(stuck);

  await engine.advance("365d");
  expect(ticks).toHaveLength(365);
  expect(ticks.slice(66, 68)).toEqual(["2026-03-08T07:00:00.000Z", "2026-03-09T06:00:00.000Z"]);
  expect(engine.now()).toEqual(new Date("2027-01-01T05:00Z"));
  expect(await engine.system.health()).toEqual({ ok: true, database: "ok", scheduler: "ok" });
  expect(await engine.jobs.get(jobId)).toMatchObject({ state: "Processing", attempt: 1 });

  release();
  await engine.jump("6h");
  expect((await engine.jobs.get(jobId))?.state).toBe("Completed");
  expect((await engine.schedules.get("daily"))?.missed).toBe(true);
});
