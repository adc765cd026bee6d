// Only one process can open an embedded database. While a node has it, `tickbook user` and `tickbook token`
// ask that node, over a socket in the data directory: whoever can reach it could read the database as well.
import { join, relative } from "node:path";
import type { Accounts } from "../accounts.ts";

export interface AccountsCall {
  operation: keyof Accounts;
  request?: unknown;
  actor: string;
}

export function socketFolder(dataDir: string): string {
  return join(dataDir, "control");
}

// macOS has the least room, and Node.js cuts a longer path without a word.
const longestPathBytes = 103;

/** Nothing where the data directory lies too deep for a socket. */
export function socketPath(dataDir: string): string | undefined {
  if (process.platform === "win32") return join("\\\\?\\pipe", socketFolder(dataDir));
  const absolute = join(socketFolder(dataDir), "socket");
  return [absolute, relative("", absolute)].find((path) => Buffer.byteLength(path) <= longestPathBytes);
}

export function perform(accounts: Accounts, { operation, request }: AccountsCall): Promise<unknown> {
  return accounts[operation](request as never);
}
