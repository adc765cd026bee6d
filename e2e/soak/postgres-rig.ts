import { randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { createDatabase } from "../../db/database.ts";
import { connectToPostgres } from "../../db/postgres/connect.ts";
import { startPostgres } from "../../test/postgres.ts";
import { startLossyNetwork } from "../cluster/support/lossy-network.ts";
import { kill, Site, type ClusterNode } from "../cluster/support/site.ts";
import { busyMoment } from "../cluster/support/ticks.ts";
import { nodeOptions, type Mishap, type Rig } from "./rig.ts";

const roundsToARestart = 3;
const lostRepliesInARound = 20;
// The tables turn over in a minute, not a day, and each restart sets autovacuum's wait of a minute back to its start.
const autovacuum = "autovacuum_naptime=10s";

export async function startPostgresRig(): Promise<Rig> {
  const server = await startPostgres({ fsync: true, settings: [autovacuum] });
  const network = await startLossyNetwork(server.url, randomInt(2 ** 31));
  const site = new Site(network.url);
  let nodes: ClusterNode[] = [];
  let rounds = 0;

  /** Spares the first node, whose memory is watched. */
  async function killSome(): Promise<Mishap[]> {
    await busyMoment();
    const victims = nodes.splice(randomInt(1, 3), randomInt(1, 3));
    await Promise.all(victims.map(kill));
    nodes.push(...(await site.startMany(victims.length, nodeOptions())));
    return victims.map(() => "kill");
  }

  async function restartDatabase(): Promise<Mishap> {
    const crash = Math.random() < 0.5;
    await busyMoment();
    await server.restart({ crash, whileDown: () => sleep(randomInt(5000)) });
    return crash ? "crash" : "restart";
  }

  return {
    title: `PostgreSQL (fsync=on, ${autovacuum}), three nodes; the first is never killed`,
    site,
    nodes: () => nodes,
    async start() {
      nodes = await site.startMany(3, nodeOptions());
    },
    async strike() {
      await network.loseReplies(lostRepliesInARound);
      const mishaps = [...new Array<Mishap>(lostRepliesInARound).fill("lostReply"), ...(await killSome())];
      return ++rounds % roundsToARestart === 0 ? [...mishaps, await restartDatabase()] : mishaps;
    },
    async read(work) {
      const database = createDatabase(await connectToPostgres(server.url));
      return work(database).finally(database.close);
    },
    async close() {
      await site.close();
      await network.close();
      await server.stop();
    },
  };
}
