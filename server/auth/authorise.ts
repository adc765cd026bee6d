import { headers } from "next/headers";
import type { Tickbook } from "../../scheduler/api.ts";
import { runningNode } from "../running-node.ts";
import { assertLoopbackHost, assertSameSite } from "./origin.ts";
import type { Role } from "./roles.ts";

export type { Role };

export interface Access {
  tickbook: Tickbook;
  /** Who is calling, for the audit log. */
  actor: string;
  /** The caller's own role, which may be above the one asked for. */
  role: Role;
}

/**
 * The only way from a page, route or server action to the engine.
 * Throws a `TickbookError` unless the current request holds at least the given role.
 */
export async function authorise(_required: Role): Promise<Access> {
  const requestHeaders = await headers();
  assertLoopbackHost(requestHeaders);
  assertSameSite(requestHeaders);
  // Whoever reaches the loopback address holds every role.
  return { tickbook: runningNode().tickbook, actor: "local", role: "admin" };
}
