import type { Session } from "../../database.ts";
import { sql } from "../../drizzle.ts";

const knownInstant = "2001-02-03T04:05:06.789Z";

/** Throws outside a transaction. Any read of the table takes the same lock. */
export async function requireTransaction(session: Session): Promise<void> {
  await session.query(sql`lock table tickbook.schedules in access share mode`);
}

/** Some clients take every instant for UTC, whatever the session's zone. */
export async function readsInstantsRight(session: Session): Promise<boolean> {
  const { at } = await session.one<{ at: Date }>(sql`select ${knownInstant}::timestamptz as at`);
  return at instanceof Date && at.toISOString() === knownInstant;
}
