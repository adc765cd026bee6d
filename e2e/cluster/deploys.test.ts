import { expect, test } from "vitest";
import { createCluster } from "./support/cluster.ts";
import { Ledger } from "./support/ledger.ts";
import { kill, terminate, type ClusterNode } from "./support/site.ts";
import { everySecond, latestTick, ticksBetween } from "./support/ticks.ts";

function scheduleNamed(name: string) {
  return { name, cron: everySecond, job: "quick", overlap: "allow" } as const;
}

test("after a rolling deploy that renames a schedule, the work runs once a tick", async () => {
  const { site, client, noted, expectExactlyOnce } = await createCluster();
  const [before, after] = [scheduleNamed("before"), scheduleNamed("after")];
  const old = await site.startMany(2, { config: { schedules: [before], lease: "2s" } });
  await noted({ scheduleName: "before" });

  await site.start({ config: { schedules: [after], lease: "2s" } });
  const ledger = new Ledger([before, after]);
  await terminate(old[0]!);
  await site.start({ config: { schedules: [after], lease: "2s" } });
  // The last of the old nodes says no goodbye.
  await kill(old[1]!);
  await expect.poll(() => client.schedules.get("before")).toMatchObject({ declared: false });

  const firstTick = latestTick() + 1000;
  const ticks = ticksBetween(firstTick, firstTick + 1000);
  await expectExactlyOnce(ledger);
  for (const tick of ticks) {
    const jobs = new Map(site.journal({ tick }).map(({ jobId, scheduleName }) => [jobId, scheduleName]));
    expect([...jobs.values()]).toEqual(["after"]);
  }
  const { items: history } = await client.schedules.history("before", { pageSize: 500 });
  expect(history[0]).toMatchObject({ skipReason: "undeclared" });
  expect(history.at(-1)).toMatchObject({ state: "Completed" });
});

test("SIGHUP applies the schedules file node by node, and disturbs neither ticks nor running jobs", async () => {
  const { site, client, noted, jobReaches, expectExactlyOnce } = await createCluster();
  const declare = (...names: string[]) =>
    site.write({ "tickbook.schedules.json": JSON.stringify({ schedules: names.map(scheduleNamed) }) });
  const declared = async () =>
    (await client.schedules.list()).items.filter((schedule) => schedule.declared).map(({ name }) => name);
  async function reload(node: ClusterNode) {
    process.kill(node.pid, "SIGHUP");
    await node.printed(/Reloaded/);
  }

  declare("kept", "dropped");
  const nodes = await site.startMany(2);
  const ledger = new Ledger([{ name: "kept" }]);
  const { jobId } = await client.jobs.enqueue("held");
  await noted({ jobId });

  declare("kept", "added");
  await reload(nodes[0]!);
  expect(await declared()).toEqual(["added", "dropped", "kept"]);
  await noted({ scheduleName: "added" });
  await reload(nodes[1]!);
  expect(await declared()).toEqual(["added", "kept"]);

  site.releaseAll("held");
  await jobReaches(jobId, { state: "Completed", attempt: 1 });
  expect(await expectExactlyOnce(ledger)).toMatchObject({ skipped: 0, rerun: 0 });
  expect((await client.schedules.history("dropped")).items[0]).toMatchObject({ skipReason: "undeclared" });
});
