import { sql } from "drizzle-orm/sql/sql";
import type { Session } from "../../database.ts";
import { advisoryLock } from "../../sql.ts";
import type { Role } from "../../vocabulary.ts";

export interface User {
  email: string;
  role: Role;
  createdAt: Date;
}

/** Changes take turns, so that two admins cannot each remove the other. */
export async function lockAccounts(session: Session): Promise<void> {
  await session.query(advisoryLock("accounts"));
}

export async function hasUsers(session: Session): Promise<boolean> {
  return (await session.query(sql`select 1 from tickbook.users limit 1`)).length > 0;
}

export function listUsers(session: Session): Promise<User[]> {
  return session.query(sql`select email, role, created_at from tickbook.users order by email`);
}

export async function passwordHashOf(session: Session, email: string): Promise<string | undefined> {
  const [credential] = await session.query<{ password: string }>(sql`
    select password from tickbook.credentials join tickbook.users on users.id = user_id where email = ${email}`);
  return credential?.password;
}

export async function insertUser(
  session: Session,
  { email, role, passwordHash }: Pick<User, "email" | "role"> & { passwordHash: string },
): Promise<User> {
  return session.one(sql`
    with added as (
      insert into tickbook.users (id, name, email, role, created_at, updated_at)
      values (gen_random_uuid(), ${email}, ${email}, ${role}, ${session.now}, ${session.now})
      returning *
    ), credential as (
      insert into tickbook.credentials (id, user_id, account_id, provider_id, password, created_at, updated_at)
      select gen_random_uuid(), id, id, 'credential', ${passwordHash}, created_at, updated_at from added
    )
    select email, role, created_at from added`);
}

export async function updateRole(session: Session, email: string, role: Role): Promise<void> {
  await session.query(sql`
    update tickbook.users set role = ${role}, updated_at = ${session.now} where email = ${email}`);
}

/** Also ends the user's sessions, but for the one to keep. */
export async function updatePassword(
  session: Session,
  { email, passwordHash, keepSessionId }: { email: string; passwordHash: string; keepSessionId?: string },
): Promise<void> {
  await session.query(sql`
    with changed as (
      update tickbook.credentials set password = ${passwordHash}, updated_at = ${session.now}
      where user_id = (select id from tickbook.users where email = ${email})
      returning user_id
    )
    delete from tickbook.sessions
    where user_id in (select user_id from changed) and id <> ${keepSessionId ?? ""}`);
}

/** Their password and sessions go with them. */
export async function deleteUser(session: Session, email: string): Promise<void> {
  await session.query(sql`delete from tickbook.users where email = ${email}`);
}
