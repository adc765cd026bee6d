import type { Tickbook } from "../scheduler/api.ts";
import { TickbookError } from "../scheduler/errors.ts";
import type { Logger } from "../scheduler/logger.ts";

/** What boot leaves for pages, routes and actions. */
export interface RunningNode {
  tickbook: Tickbook;
  logger: Logger;
}

// Next.js loads each module once a bundle, so the one node of this process is kept on globalThis.
const shared = globalThis as { tickbookNode?: RunningNode };

export function setRunningNode(node: RunningNode): void {
  shared.tickbookNode = node;
}

export function runningNode(): RunningNode {
  if (!shared.tickbookNode) throw new TickbookError("unavailable", "Tickbook is still starting.");
  return shared.tickbookNode;
}
