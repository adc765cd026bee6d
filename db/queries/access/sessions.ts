import { sql } from "drizzle-orm/sql/sql";
import type { Database, Session } from "../../database.ts";

export interface CookieKeys {
  cookiePrefix: string;
  secret: string;
}

/** Stores the proposal unless a node has come first, and gives what is stored. */
export async function agreeOnCookieKeys(database: Database, proposal: CookieKeys): Promise<CookieKeys> {
  await database.query(sql`
    insert into tickbook.cookie_keys (cookie_prefix, secret)
    values (${proposal.cookiePrefix}, ${proposal.secret})
    on conflict do nothing`);
  return database.one(sql`select cookie_prefix, secret from tickbook.cookie_keys`);
}

export async function deleteExpiredSessions(session: Session): Promise<void> {
  await session.query(sql`delete from tickbook.sessions where expires_at < ${session.now}`);
}

export async function deleteSession(session: Session, id: string): Promise<void> {
  await session.query(sql`delete from tickbook.sessions where id = ${id}`);
}
