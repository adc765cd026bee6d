import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openDatabase } from "../../db/open.ts";
import { defaultDataDir } from "../../server/database-location.ts";
import type { LoadSchedule } from "../cluster/support/load.ts";
import { kill, Site, type ClusterNode } from "../cluster/support/site.ts";
import { busyMoment } from "../cluster/support/ticks.ts";
import { nodeOptions, type Rig } from "./rig.ts";

const signalDeliveryMs = 100;

export async function startEmbeddedRig(schedules: LoadSchedule[]): Promise<Rig> {
  const site = new Site(undefined);
  let node: ClusterNode;
  let hasEnded = false;

  async function start(): Promise<void> {
    node = await site.start(nodeOptions(schedules));
    hasEnded = false;
    void node.exited.then(() => (hasEnded = true));
  }

  /** Only the node may open its directory. A copy made while it is frozen is what a crash would have left. */
  async function copyDirectory(): Promise<string> {
    const copy = join(site.folder, "copy");
    rmSync(copy, { recursive: true, force: true });
    if (hasEnded) return join(site.folder, defaultDataDir);
    process.kill(node.pid, "SIGSTOP");
    try {
      await sleep(signalDeliveryMs);
      cpSync(join(site.folder, defaultDataDir, "database"), join(copy, "database"), { recursive: true });
    } finally {
      process.kill(node.pid, "SIGCONT");
    }
    return copy;
  }

  return {
    title: "The embedded database, one node; it is killed, and the database with it, in the first half",
    site,
    nodes: () => [node],
    start,
    async strike(progress) {
      // A leak only shows in a process that lives on.
      if (progress >= 0.5) return [];
      await busyMoment();
      await kill(node);
      await start();
      return ["kill"];
    },
    async read(work) {
      const database = await openDatabase({ dataDir: await copyDirectory(), migrate: false });
      return work(database).finally(database.close);
    },
    close: () => site.close(),
  };
}
