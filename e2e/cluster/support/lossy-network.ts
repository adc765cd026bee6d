import fc from "fast-check";
import { startDatabaseProxy, type DatabaseProxy } from "../../../test/database-proxy.ts";

export interface LossyNetwork extends Pick<DatabaseProxy, "freezeOpen" | "restore"> {
  url: string;
  /** Lets the server run this many randomly chosen writes, and cuts the connection in place of each one's reply. */
  loseReplies(count: number): Promise<void>;
  close(): Promise<void>;
}

/** A claim whose plan is kept comes without its text, and is known by its node's id. */
const write = /insert into|update "?tickbook|commit\0|:\d+:[\da-f]{6}/;
const mostWritesBetweenLosses = 12;

export async function startLossyNetwork(databaseUrl: string, seed: number): Promise<LossyNetwork> {
  const { dropReplyTo, ...proxy } = await startDatabaseProxy(databaseUrl);
  let rounds = 0;

  async function loseReplies(count: number): Promise<void> {
    for (let spared of fc.sample(fc.nat(mostWritesBetweenLosses), {
      seed: seed + rounds++,
      numRuns: count,
    })) {
      await dropReplyTo((sent) => write.test(sent) && spared-- === 0);
    }
  }
  return { ...proxy, loseReplies };
}
