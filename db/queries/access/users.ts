import type { Session } from "../../database.ts";
import { and, eq, sql } from "../../drizzle.ts";
import { credentials, users } from "../../schema/access.ts";
import { advisoryLock } from "../../sql.ts";
import type { Role } from "../../vocabulary.ts";

export interface User {
  email: string;
  role: Role;
  owners: string[] | null;
  /** False for one who comes only by single sign-on. The role is then the one that their groups last gave. */
  hasPassword: boolean;
  createdAt: Date;
}

/** Better Auth's name for the credential that is a password. */
export const byPassword = "credential";

/** Changes take turns, so that two admins cannot each remove the other. */
export async function lockAccounts(session: Session): Promise<void> {
  await session.query(advisoryLock("accounts"));
}

export async function hasUsers(session: Session): Promise<boolean> {
  return (await session.run((orm) => orm.select({ id: users.id }).from(users).limit(1))).length > 0;
}

export function listUsers(session: Session): Promise<User[]> {
  return session.query(sql`
    select email, role, owners, created_at,
           exists (select from tickbook.credentials where user_id = u.id and provider_id = ${byPassword}) as has_password
    from tickbook.users u order by email`);
}

export async function passwordHashOf(session: Session, email: string): Promise<string | undefined> {
  const [credential] = await session.run((orm) =>
    orm
      .select({ hash: credentials.password })
      .from(credentials)
      .innerJoin(users, eq(users.id, credentials.userId))
      .where(and(eq(users.email, email), eq(credentials.providerId, byPassword))),
  );
  return credential?.hash ?? undefined;
}

export async function insertUser(
  session: Session,
  { email, role, owners, passwordHash }: Pick<User, "email" | "role" | "owners"> & { passwordHash: string },
): Promise<User> {
  return session.one(sql`
    with added as (
      insert into tickbook.users (id, name, email, role, owners, created_at, updated_at)
      values (gen_random_uuid(), ${email}, ${email}, ${role}, ${owners && JSON.stringify(owners)}::json, ${session.now}, ${session.now})
      returning *
    ), credential as (
      insert into tickbook.credentials (id, user_id, account_id, provider_id, password, created_at, updated_at)
      select gen_random_uuid(), id, id, ${byPassword}, ${passwordHash}, created_at, updated_at from added
    )
    select email, role, owners, true as has_password, created_at from added`);
}

export async function updateRole(
  session: Session,
  email: string,
  grant: Pick<User, "role" | "owners">,
): Promise<void> {
  await session.run((orm) =>
    orm
      .update(users)
      .set({ ...grant, updatedAt: session.now })
      .where(eq(users.email, email)),
  );
}

/** Also ends the user's sessions, but for the one to keep. */
export async function updatePassword(
  session: Session,
  { email, passwordHash, keepSessionId }: { email: string; passwordHash: string; keepSessionId?: string },
): Promise<void> {
  await session.query(sql`
    with changed as (
      update tickbook.credentials set password = ${passwordHash}, updated_at = ${session.now}
      where user_id = (select id from tickbook.users where email = ${email}) and provider_id = ${byPassword}
      returning user_id
    )
    delete from tickbook.sessions
    where user_id in (select user_id from changed) and id <> ${keepSessionId ?? ""}`);
}

/** Their password and sessions go with them. */
export async function deleteUser(session: Session, email: string): Promise<void> {
  await session.run((orm) => orm.delete(users).where(eq(users.email, email)));
}
