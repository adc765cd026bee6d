import { randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFailed, onTestFinished, test } from "vitest";
import { createSite, observe, ownServer, routes } from "./support/cluster.ts";
import { Ledger } from "./support/ledger.ts";
import { declaring, steadyLoad } from "./support/load.ts";
import { startLossyNetwork } from "./support/lossy-network.ts";
import { kill, terminate } from "./support/site.ts";
import { busyMoment } from "./support/ticks.ts";

test.each(routes)(
  "each tick has one outcome through edits, kills, lost replies and database restarts, connected %s",
  async (route) => {
    const schedules = steadyLoad(2);
    // All history is kept, however long a busy machine takes.
    const options = () => ({
      config: { ...declaring(schedules), lease: "2s", retention: { history: 10_000 } },
    });
    const server = await ownServer();
    const seed = randomInt(2 ** 31);
    onTestFailed(() => console.log(`Replies were lost with the seed ${seed}`));
    const network = await startLossyNetwork(server.url, seed);
    onTestFinished(network.close);
    const site = await createSite(network.url, route);
    let nodes = await site.startMany(3, options());
    const ledger = new Ledger(schedules);
    const { client, noted, jobReaches, expectExactlyOnce } = await observe(site, server.url);

    async function replace(count: number) {
      await busyMoment();
      await Promise.all(nodes.slice(0, count).map(kill));
      nodes = [...nodes.slice(count), ...(await site.startMany(count, options()))];
    }

    async function restartDatabase(crash: boolean) {
      await busyMoment();
      await server.restart({ crash, whileDown: () => sleep(1000) });
      const backAt = Date.now();
      // Every node finds its own way back.
      const seenSince = async () => (await client.system.nodes()).filter(({ seenAt }) => +seenAt > backAt);
      await expect.poll(seenSince).toHaveLength(3);
    }

    // Each of them runs once, and only once, unless a lost reply is mishandled.
    const fragile = await client.jobs.enqueueMany(
      Array.from({ length: 30 }, (_, index) => ({
        job: "fragile",
        input: index,
        runAt: new Date(Date.now() + 50 * index),
      })),
    );
    await network.loseReplies(15);
    for (const { jobId } of fragile) {
      await jobReaches(jobId, { state: "Failed", error: { message: "as planned" } });
      await noted({ jobId, event: "failed" });
      expect(site.journal({ jobId }).map(({ event }) => event)).toEqual(["start", "end", "failed"]);
    }

    await replace(1);
    await restartDatabase(true);
    await replace(2);
    await restartDatabase(false);
    await replace(3);

    const { run, skipped } = await expectExactlyOnce(ledger);
    expect(skipped).toBeGreaterThan(0);
    expect(run).toBeGreaterThan(skipped / 2);
    await Promise.all(nodes.map(terminate));

    const output = site.nodes.map((node) => node.output()).join("\n");
    // The unique indexes are a second line of defence, which the fence must never need.
    expect(
      output.match(/duplicate key.{0,80}|Unhandled rejection.{0,80}|Uncaught exception.{0,80}/g),
    ).toBeNull();
  },
);
