import type { Database } from "../../db/database.ts";
import { deleteSession } from "../../db/queries/access/sessions.ts";
import { hasUsers } from "../../db/queries/access/users.ts";
import { fieldError, TickbookError } from "../../scheduler/errors.ts";
import type { Logger } from "../../scheduler/logger.ts";
import { parse } from "../../scheduler/parse.ts";
import { accountsFor, type Accounts } from "./accounts.ts";
import { limited } from "./attempts.ts";
import { clientAddressHeader } from "./client-address.ts";
import { assertLocal, type RequestHeaders } from "./origin.ts";
import { ownPasswordSchema, type OwnPassword, type SignIn } from "./requests.ts";
import type { Grant } from "./roles.ts";
import type { Sessions, UserSession } from "./sessions.ts";
import type { SsoSettings } from "./sso/settings.ts";
import type { SingleSignOn } from "./sso/single-sign-on.ts";
import { findToken } from "./tokens.ts";
import { setPassword } from "./users.ts";

export interface Caller extends Grant {
  /** `local` is whoever reaches a server that has no accounts. */
  kind: "local" | "user" | "token";
  /** Who is calling, for the audit log. */
  actor: string;
  /** Set for a user who came by single sign-on. */
  bySso?: boolean;
}

export interface GuardOptions {
  database: Database;
  logger: Logger;
  servesOnlyLoopback: boolean;
  /** Signs cookies in place of the secret that the database holds. */
  secret?: string;
  sso?: SsoSettings;
}

/** Loads at the first need, and again where that failed. */
function lazily<Value>(load: () => Promise<Value>): () => Promise<Value> {
  let loading: Promise<Value> | undefined;
  return () =>
    (loading ??= load().catch((error: unknown) => {
      loading = undefined;
      throw error;
    }));
}

/** Knows who a request is from, and signs people in and out. */
export class Guard {
  readonly #options: GuardOptions;
  #mayBeOpen: boolean;

  /** A server without accounts never loads Better Auth. */
  readonly #sessions = lazily(async (): Promise<Sessions> => {
    const { database, logger, secret } = this.#options;
    return (await import("./sessions.ts")).createSessions(database, logger, secret);
  });

  readonly singleSignOn = lazily(async (): Promise<SingleSignOn> => {
    const { database, logger, sso } = this.#options;
    if (!sso) throw new TickbookError("not_found", "This server has no single sign-on.");
    const { SingleSignOn } = await import("./sso/single-sign-on.ts");
    return new SingleSignOn(database, logger, await this.#sessions(), sso);
  });

  constructor(options: GuardOptions) {
    this.#options = options;
    this.#mayBeOpen = options.servesOnlyLoopback && !options.sso;
  }

  get offersSso(): boolean {
    return this.#options.sso !== undefined;
  }

  /** The first account closes a server for as long as it runs: no removal can open it again. */
  async isOpen(): Promise<boolean> {
    if (this.#mayBeOpen && (await hasUsers(this.#options.database))) this.#mayBeOpen = false;
    return this.#mayBeOpen;
  }

  /** One query for a token or an open server, and two for a session. */
  async identify(headers: RequestHeaders): Promise<Caller> {
    if (await this.isOpen()) {
      assertLocal(headers);
      return { kind: "local", actor: "local", role: "admin", owners: null };
    }
    // Any other scheme belongs to a proxy in front.
    const bearer = /^bearer +(.*)/i.exec(headers.get("authorization") ?? "")?.[1];
    if (bearer !== undefined) {
      const token = await findToken(this.#options.database, bearer);
      if (!token) throw new TickbookError("unauthenticated", "The token is unknown, revoked or expired.");
      return { kind: "token", actor: `token:${token.name}`, role: token.role, owners: token.owners };
    }
    const session = await this.#sessionOf(headers);
    const grant = session && (await this.#grantOf(session));
    if (!grant) throw new TickbookError("unauthenticated", "You are not signed in.");
    return { kind: "user", actor: session.email, ...grant, ...(session.sso !== null && { bySso: true }) };
  }

  accountsFor(actor: string): Accounts {
    return accountsFor(this.#options.database, actor);
  }

  /** Gives the cookie to set. */
  async signIn(headers: RequestHeaders, credentials: SignIn): Promise<{ name: string; value: string }> {
    const { database, logger } = this.#options;
    const sessions = await this.#sessions();
    const attempt = { email: credentials.email, address: headers.get(clientAddressHeader)! };
    const value = await limited(database, attempt, () => sessions.begin(credentials));
    if (!value) {
      logger.warn(attempt, "Refused a sign-in");
      throw new TickbookError("unauthenticated", "The email or the password is wrong.");
    }
    logger.info(attempt, "Signed in");
    return { name: sessions.cookieName, value };
  }

  /** Gives the name of the cookie to clear. */
  async signOut(headers: RequestHeaders): Promise<string> {
    const session = await this.#sessionOf(headers);
    if (session) await deleteSession(this.#options.database, session.id);
    return (await this.#sessions()).cookieName;
  }

  async changeOwnPassword(headers: RequestHeaders, request: OwnPassword): Promise<void> {
    const { current, password } = parse(ownPasswordSchema, request, "The change");
    const session = await this.#sessionOf(headers);
    if (!session) throw new TickbookError("conflict", "Only a signed-in user has a password to change.");

    const { database } = this.#options;
    const { email } = session;
    const sessions = await this.#sessions();
    const attempt = { email, address: headers.get(clientAddressHeader)! };
    if (!(await limited(database, attempt, () => sessions.isOwnPassword(headers.get("cookie")!, current)))) {
      throw fieldError({ field: "current", code: "invalid_input", message: "This is not your password." });
    }
    await setPassword(database, { email, password }, email, session.id);
  }

  async #sessionOf(headers: RequestHeaders): Promise<UserSession | undefined> {
    const cookie = headers.get("cookie");
    return cookie ? (await this.#sessions()).find(cookie) : undefined;
  }

  async #grantOf({ id, role, owners, sso }: UserSession): Promise<Grant | undefined> {
    if (sso === null) return { role, owners };
    return this.offersSso ? (await this.singleSignOn()).grantOf(id, sso) : undefined;
  }
}
