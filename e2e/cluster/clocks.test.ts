import { expect, test } from "vitest";
import { createCluster } from "./support/cluster.ts";
import { Ledger } from "./support/ledger.ts";
import { terminate } from "./support/site.ts";
import { everySecond } from "./support/ticks.ts";

const halfHourMs = 1_800_000;
const schedules = [{ name: "s", cron: everySecond, job: "quick", overlap: "allow" }] as const;

function shiftedBy(shiftMs: number) {
  const preload = new URL("support/shifted-clock.js", import.meta.url);
  return {
    config: { schedules },
    env: { CLOCK_SHIFT_MS: String(shiftMs), NODE_OPTIONS: `--import ${preload}` },
  };
}

test("nodes whose clocks are an hour apart make one job a tick, on the database's time", async () => {
  const { site, client, noted, ticksPass, expectExactlyOnce } = await createCluster();
  const behind = await site.start(shiftedBy(-halfHourMs));
  const ledger = new Ledger(schedules);
  await ticksPass(1);
  const { jobId } = await client.jobs.enqueue("held");
  await noted({ jobId });

  const ahead = await site.start(shiftedBy(halfHourMs));
  await ticksPass(2);
  site.releaseAll("held");
  await terminate(behind);
  // By the other node's clock, its lease had lapsed long ago.
  expect(await client.jobs.get(jobId)).toMatchObject({ state: "Completed", attempt: 1 });

  expect(await expectExactlyOnce(ledger)).toMatchObject({ skipped: 0, rerun: 0 });
  const { items: entries } = await client.schedules.history("s", { pageSize: 500 });
  expect(entries.filter(({ scheduledFor, createdAt }) => scheduledFor > createdAt)).toEqual([]);
  expect(+entries[0]!.createdAt).toBeLessThanOrEqual(Date.now());

  // The clocks really were wrong.
  const offsets = [behind, ahead]
    .map(({ name }) => site.journal({ node: name })[0]!)
    .map(({ at, tick }) => at - tick);
  expect(offsets.map((offset) => Math.round(offset / halfHourMs))).toEqual([-1, 1]);
});
