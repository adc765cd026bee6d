// Users who come by single sign-on, and their sessions. An identity is a credential whose provider is the issuer.
import type { Session } from "../../database.ts";
import { and, eq, sql } from "../../drizzle.ts";
import { sessions } from "../../schema/access.ts";
import { milliseconds } from "../../sql.ts";
import { byPassword, type User } from "./users.ts";

export interface IdentityKey {
  issuer: string;
  subject: string;
}

export interface KnownUser extends Omit<User, "createdAt"> {
  id: string;
  /** Whether the identity is already theirs. */
  isLinked: boolean;
}

/** The user whose identity it is, and the one who has the email. They may be the same. */
export function findKnownUsers(
  session: Session,
  { issuer, subject }: IdentityKey,
  email: string | null,
): Promise<KnownUser[]> {
  return session.query(sql`
    select * from (
      select id, email, role, owners,
             exists (select from tickbook.credentials where user_id = u.id and provider_id = ${byPassword}) as has_password,
             id in (select user_id from tickbook.credentials where provider_id = ${issuer} and account_id = ${subject}) as is_linked
      from tickbook.users u
    ) known
    where is_linked or email = ${email}`);
}

/** Creates the user, or updates one, and makes the identity theirs. */
export async function saveIdentity(
  session: Session,
  { issuer, subject }: IdentityKey,
  user: KnownUser,
): Promise<void> {
  const { id, email, role, owners, isLinked } = user;
  const { now } = session;
  await session.query(sql`
    with saved as (
      insert into tickbook.users (id, name, email, role, owners, created_at, updated_at)
      values (${id}, ${email}, ${email}, ${role}, ${owners && JSON.stringify(owners)}::json, ${now}, ${now})
      on conflict (id) do update
      set name = excluded.name, email = excluded.email, role = excluded.role, owners = excluded.owners, updated_at = ${now}
      returning id
    )
    insert into tickbook.credentials (id, user_id, account_id, provider_id, created_at, updated_at)
    select gen_random_uuid(), id, ${subject}, ${issuer}, ${now}, ${now} from saved where not ${isLinked}::boolean`);
}

export async function insertSsoSession(
  session: Session,
  { userId, token, sso, idleMs }: { userId: string; token: string; sso: string; idleMs: number },
): Promise<void> {
  const { now } = session;
  await session.query(sql`
    insert into tickbook.sessions (id, user_id, token, sso, expires_at, created_at, updated_at)
    values (gen_random_uuid(), ${userId}, ${token}, ${sso}, ${now} + ${milliseconds(idleMs)}, ${now}, ${now})`);
}

export async function readSso(session: Session, id: string): Promise<string | undefined> {
  const [row] = await session.run((orm) =>
    orm.select({ sso: sessions.sso }).from(sessions).where(eq(sessions.id, id)),
  );
  return row?.sso ?? undefined;
}

/** Tells whether it still held `before`. */
export async function swapSso(session: Session, id: string, before: string, after: string): Promise<boolean> {
  const swapped = await session.run((orm) =>
    orm
      .update(sessions)
      .set({ sso: after })
      .where(and(eq(sessions.id, id), eq(sessions.sso, before)))
      .returning({ id: sessions.id }),
  );
  return swapped.length > 0;
}

export async function deleteSsoSessions(session: Session, userId: string): Promise<void> {
  await session.query(sql`delete from tickbook.sessions where user_id = ${userId} and sso is not null`);
}
