import type { PgDatabase, PgQueryResultHKT } from "drizzle-orm/pg-core";

export type Orm = PgDatabase<PgQueryResultHKT>;

export interface RawResult {
  columns: { name: string; typeId: number }[];
  rows: Record<string, unknown>[];
}

export interface Listener {
  onMessage(payload: string): void;
  /** Called whenever the listening connection is made or lost. */
  onReconnect(): void;
}

/** What differs between PostgreSQL and the embedded database. */
export interface Connection {
  kind: "postgres" | "embedded";
  orm: Orm;
  readResult(result: unknown): RawResult | Promise<RawResult>;
  /** Absent where no other process could be notifying. */
  listen?(channel: string, listener: Listener): Promise<void>;
  close(): Promise<void>;
}

/** A failure to open the database, with a message that says what to do. */
export class DatabaseError extends Error {
  override readonly name = "DatabaseError";
}
