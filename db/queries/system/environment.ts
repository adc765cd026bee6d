import type { Session } from "../../database.ts";
import { sql, type SQL } from "../../drizzle.ts";
import { environment } from "../../schema/system.ts";

/** Null where nobody has stamped the database. */
export const stamp = sql`(select name from tickbook.environment where is_only)`;

/** Fences a node's statements, since a dump may be restored beneath it. */
export function isHomeOf(own: string | undefined): SQL {
  return sql`(${stamp} <> ${own ?? ""}) is not true`;
}

export async function readStamp(session: Session): Promise<string | null> {
  return (await session.one<{ name: string | null }>(sql`select ${stamp} as name`)).name;
}

export async function stampIfUnstamped(session: Session, name: string): Promise<void> {
  await session.run((orm) => orm.insert(environment).values({ name }).onConflictDoNothing());
}

export async function restamp(session: Session, name: string | null): Promise<void> {
  await session.run((orm) =>
    name === null
      ? orm.delete(environment)
      : orm
          .insert(environment)
          .values({ name })
          .onConflictDoUpdate({ target: environment.isOnly, set: { name } }),
  );
}
