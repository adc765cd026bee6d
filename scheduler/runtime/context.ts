import { randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import { hostname } from "node:os";
import type { Database } from "../../db/database.ts";
import type { Settings } from "../config.ts";
import type { TickbookEvents } from "../events.ts";
import type { JobTypes } from "../jobs/registry.ts";
import type { Logger } from "../logger.ts";
import type { Clock } from "./clock.ts";
import { Signals } from "./signals.ts";

/** What the parts of one Tickbook share. */
export interface Context {
  readonly database: Database;
  readonly settings: Settings;
  readonly logger: Logger;
  readonly clock: Clock;
  readonly signals: Signals;
  readonly events: EventEmitter<TickbookEvents>;
  readonly nodeId: string;
  /** Replaced as a whole when the declarations are reloaded. */
  types: JobTypes;
}

export function createContext(
  parts: Pick<Context, "database" | "settings" | "logger" | "clock" | "types">,
): Context {
  return {
    ...parts,
    signals: new Signals(parts, parts.settings.pollInterval),
    events: new EventEmitter(),
    nodeId: `${hostname()}:${process.pid}:${randomBytes(3).toString("hex")}`,
  };
}
