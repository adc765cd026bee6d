import { createHash, randomBytes } from "node:crypto";
import type { Database } from "../../db/database.ts";
import { deleteToken, insertToken, presentToken, type Token } from "../../db/queries/access/tokens.ts";
import { hasUsers } from "../../db/queries/access/users.ts";
import { recordAudit } from "../../db/queries/system/audit.ts";
import { differences } from "../../scheduler/differences.ts";
import { fieldError, TickbookError } from "../../scheduler/errors.ts";
import { parse } from "../../scheduler/parse.ts";
import { newTokenSchema, revocationSchema, type NewToken, type Revocation } from "./requests.ts";

export type { Token };
export type IssuedToken = Token & { token: string };

/** A token is 256 random bits, which nobody can guess from a hash, so the hash need not be slow or salted. */
function hashOf(token: string): string {
  return createHash("sha256").update(token).digest("hex");
}

export function findToken(database: Database, token: string): ReturnType<typeof presentToken> {
  return presentToken(database, hashOf(token));
}

/** The result is the only place where the token itself ever appears. */
export async function createToken(
  database: Database,
  request: NewToken,
  actor: string,
): Promise<IssuedToken> {
  const { name, role, owners, expiresIn } = parse(newTokenSchema, request, "The token");
  const token = `tickbook_${randomBytes(32).toString("hex")}`;
  return database.transaction(async (session) => {
    if (!(await hasUsers(session))) {
      throw new TickbookError(
        "conflict",
        "Tickbook asks for no token until it has a user. Add a user first.",
      );
    }
    const created = await insertToken(session, {
      name,
      role,
      owners,
      expiresIn,
      hash: hashOf(token),
      createdBy: actor,
    });
    if (!created) {
      const message = `There is already a token named ${JSON.stringify(name)}.`;
      throw fieldError({ field: "name", code: "conflict", message });
    }
    const changes = {
      ...differences({}, { role, owners }),
      expiresAt: { from: null, to: created.expiresAt },
    };
    await recordAudit(session, [{ actor, action: "create", targetType: "token", target: name, changes }]);
    return { ...created, token };
  });
}

export async function revokeToken(database: Database, request: Revocation, actor: string): Promise<Token> {
  const { name } = parse(revocationSchema, request, "The token");
  return database.transaction(async (session) => {
    const revoked = await deleteToken(session, name);
    if (!revoked) throw new TickbookError("not_found", `There is no token named ${JSON.stringify(name)}.`);
    const changes = { role: { from: revoked.role, to: null } };
    await recordAudit(session, [{ actor, action: "delete", targetType: "token", target: name, changes }]);
    return revoked;
  });
}
