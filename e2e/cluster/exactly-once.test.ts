import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { createSite, observe, ownServer, routes } from "./support/cluster.ts";
import { Ledger } from "./support/ledger.ts";
import { steadyLoad } from "./support/load.ts";
import { kill, terminate } from "./support/site.ts";
import { busyMoment } from "./support/ticks.ts";

const schedules = steadyLoad(2);
// All history is kept, however long a busy machine takes.
const options = { config: { schedules, lease: "2s", retention: { history: 10_000 } } } as const;

test.each(routes)(
  "each tick has one outcome through kills and database restarts, connected %s",
  async (route) => {
    const server = await ownServer();
    const site = await createSite(server.url, route);
    let nodes = await site.startMany(3, options);
    const ledger = new Ledger(schedules);
    const { client, expectExactlyOnce } = await observe(site, server.url);

    async function replace(count: number) {
      await busyMoment();
      await Promise.all(nodes.slice(0, count).map(kill));
      nodes = [...nodes.slice(count), ...(await site.startMany(count, options))];
    }

    async function restartDatabase(crash: boolean) {
      await busyMoment();
      await server.restart({ crash, whileDown: () => sleep(1000) });
      const backAt = Date.now();
      // Every node finds its own way back.
      const seenSince = async () => (await client.system.nodes()).filter(({ seenAt }) => +seenAt > backAt);
      await expect.poll(seenSince).toHaveLength(3);
    }

    await replace(1);
    await restartDatabase(true);
    await replace(2);
    await restartDatabase(false);
    await replace(3);

    const { run, skipped } = await expectExactlyOnce(ledger);
    expect(skipped).toBeGreaterThan(0);
    expect(run).toBeGreaterThan(skipped);
    await Promise.all(nodes.map(terminate));

    const output = site.nodes.map((node) => node.output()).join("\n");
    // The unique indexes are a second line of defence, which the fence must never need.
    expect(
      output.match(/duplicate key.{0,80}|Unhandled rejection.{0,80}|Uncaught exception.{0,80}/g),
    ).toBeNull();
  },
);
