import type { Session } from "../../database.ts";
import { eq, sql, type SQL } from "../../drizzle.ts";
import { tokens } from "../../schema/access.ts";
import { milliseconds } from "../../sql.ts";
import type { Role } from "../../vocabulary.ts";

export interface Token {
  name: string;
  role: Role;
  owners: string[] | null;
  createdBy: string;
  createdAt: Date;
  expiresAt: Date | null;
  expired: boolean;
  /** To the minute. */
  lastUsedAt: Date | null;
}

function isExpired(session: Session): SQL<boolean> {
  return sql`coalesce(${tokens.expiresAt} <= ${session.now}, false)`;
}

const { name, role, owners, createdBy, createdAt, expiresAt, lastUsedAt } = tokens;
/** All but the hash. */
const shown = { name, role, owners, createdBy, createdAt, expiresAt, lastUsedAt };

export function listTokens(session: Session): Promise<Token[]> {
  return session.run((orm) =>
    orm
      .select({ ...shown, expired: isExpired(session) })
      .from(tokens)
      .orderBy(name),
  );
}

/** Gives nothing where the name is taken. */
export async function insertToken(
  session: Session,
  {
    expiresIn,
    ...token
  }: Pick<Token, "name" | "role" | "owners" | "createdBy"> & { hash: string; expiresIn?: number },
): Promise<Token | undefined> {
  const end = expiresIn === undefined ? null : sql`${session.now} + ${milliseconds(expiresIn)}`;
  const [inserted] = await session.run((orm) =>
    orm
      .insert(tokens)
      .values({ ...token, createdAt: session.now, expiresAt: end })
      .onConflictDoNothing({ target: name })
      .returning({ ...shown, expired: isExpired(session) }),
  );
  return inserted;
}

export async function deleteToken(session: Session, tokenName: string): Promise<Token | undefined> {
  const [deleted] = await session.run((orm) =>
    orm
      .delete(tokens)
      .where(eq(name, tokenName))
      .returning({ ...shown, expired: isExpired(session) }),
  );
  return deleted;
}

/** Finds a token that is in force. Its use is noted once a minute, so that most calls write nothing. */
export async function presentToken(
  session: Session,
  hash: string,
): Promise<Pick<Token, "name" | "role" | "owners"> | undefined> {
  const inForce = sql`hash = ${hash} and not ${isExpired(session)}`;
  const [token] = await session.query<Pick<Token, "name" | "role" | "owners">>(sql`
    with noted as (
      update tickbook.tokens set last_used_at = ${session.now}
      where ${inForce} and coalesce(last_used_at <= ${session.now} - interval '1 minute', true)
    )
    select name, role, owners from tickbook.tokens where ${inForce}`);
  return token;
}
