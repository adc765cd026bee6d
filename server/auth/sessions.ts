// All that Tickbook asks of Better Auth. Its routes are never mounted, so there is no sign-up to close.
import { drizzleAdapter } from "better-auth/adapters/drizzle";
import { isAPIError } from "better-auth/api";
import { parseSetCookieHeader } from "better-auth/cookies";
import { generateRandomString, makeSignature, symmetricDecrypt, symmetricEncrypt } from "better-auth/crypto";
import { betterAuth } from "better-auth/minimal";
import type { Database } from "../../db/database.ts";
import { insertSsoSession } from "../../db/queries/access/identities.ts";
import { agreeOnCookieKeys, deleteExpiredSessions } from "../../db/queries/access/sessions.ts";
import { lockAccounts, passwordHashOf } from "../../db/queries/access/users.ts";
import { credentials, sessions, users, verifications } from "../../db/schema/access.ts";
import type { Logger } from "../../scheduler/logger.ts";
import type { SignIn } from "./requests.ts";
import type { Grant } from "./roles.ts";

export interface UserSession extends Grant {
  id: string;
  email: string;
  /** Set where it began by single sign-on. Its role then comes from here, and not from the user. */
  sso: string | null;
}

export interface Sessions {
  cookieName: string;
  /** Gives the new cookie's value, or nothing for a wrong email or password. */
  begin(credentials: SignIn): Promise<string | undefined>;
  /** For a user whom the provider has vouched for. */
  beginVouched(userId: string, sso: string): Promise<string>;
  /** Encrypts a value, so that it can be left with a browser. */
  seal(value: unknown): Promise<string>;
  /** Gives nothing for text that no node sealed. */
  unseal<Value>(sealed: string | undefined): Promise<Value | undefined>;
  /** Asks the database every time, so that a removal or a change of role holds at once. */
  find(cookieHeader: string): Promise<UserSession | undefined>;
  isOwnPassword(cookieHeader: string, password: string): Promise<boolean>;
}

/** Our tables, by Better Auth's names for them. */
const authTables = { user: users, account: credentials, session: sessions, verification: verifications };

const idleSeconds = 14 * 24 * 3600;

/** Turns a refusal into nothing. A failure, such as a database that is away, stays an error. */
function unlessRefused<Result>(call: Promise<Result>): Promise<Result | undefined> {
  return call.catch((error: unknown) => {
    if (isAPIError(error) && error.statusCode < 500) return undefined;
    throw error;
  });
}

/** A change of password ends the sessions that it finds, and would miss one whose check was still under way. */
function isStillPassword(database: Database, email: string, hash: string | undefined): Promise<boolean> {
  return database.transaction(async (session) => {
    await lockAccounts(session);
    return (await passwordHashOf(session, email)) === hash;
  });
}

export async function createSessions(
  database: Database,
  logger: Logger,
  ownSecret?: string,
): Promise<Sessions> {
  // Browsers share cookies between the ports of a host, so each database names its own.
  const cookiePrefix = `tickbook-${generateRandomString(8, "a-z", "0-9")}`;
  const keys = await agreeOnCookieKeys(database, { cookiePrefix, secret: generateRandomString(64) });

  const secret = ownSecret ?? keys.secret;

  const { api, $context } = betterAuth({
    database: drizzleAdapter(database.orm, { provider: "pg", schema: authTables }),
    // Left out, these two would come from the variables of an application that uses Better Auth itself.
    secrets: [{ version: 1, value: secret }],
    baseURL: "http://localhost",
    emailAndPassword: { enabled: true, disableSignUp: true },
    user: {
      additionalFields: { role: { type: "string", input: false }, owners: { type: "json", input: false } },
    },
    session: { expiresIn: idleSeconds, additionalFields: { sso: { type: "string", input: false } } },
    advanced: { cookiePrefix: keys.cookiePrefix, useSecureCookies: false },
    telemetry: { enabled: false },
    logger: {
      level: "error",
      log: (_level, message, err) => logger.debug({ err }, `Better Auth: ${message}`),
    },
  });
  const cookieName = (await $context).authCookies.sessionToken.name;

  return {
    cookieName,
    async begin(body) {
      const checkedHash = await passwordHashOf(database, body.email);
      const answer = await unlessRefused(api.signInEmail({ body, returnHeaders: true }));
      if (!answer || !(await isStillPassword(database, body.email, checkedHash))) return undefined;
      await deleteExpiredSessions(database);
      return parseSetCookieHeader(answer.headers.get("set-cookie")!).get(cookieName)!.value;
    },
    async beginVouched(userId, sso) {
      const token = generateRandomString(32);
      await insertSsoSession(database, { userId, token, sso, idleMs: idleSeconds * 1000 });
      await deleteExpiredSessions(database);
      return `${token}.${await makeSignature(token, secret)}`;
    },
    seal: (value) => symmetricEncrypt({ key: secret, data: JSON.stringify(value) }),
    unseal: (data = "") => symmetricDecrypt({ key: secret, data }).then(JSON.parse, () => undefined),
    async find(cookie) {
      const found = await unlessRefused(api.getSession({ headers: new Headers({ cookie }) }));
      if (!found) return undefined;
      const { email, role, owners } = found.user as unknown as UserSession;
      return { id: found.session.id, email, role, owners: owners ?? null, sso: found.session.sso ?? null };
    },
    async isOwnPassword(cookie, password) {
      const answer = await unlessRefused(
        api.verifyPassword({ headers: new Headers({ cookie }), body: { password } }),
      );
      return answer?.status === true;
    },
  };
}
