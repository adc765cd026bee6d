import { setTimeout } from "node:timers/promises";
import type { Database } from "../../../db/database.ts";
import { readSso, swapSso, type IdentityKey } from "../../../db/queries/access/identities.ts";
import { deleteSession } from "../../../db/queries/access/sessions.ts";
import type { Logger } from "../../../scheduler/logger.ts";
import { emailSchema } from "../requests.ts";
import type { Grant } from "../roles.ts";
import type { Sessions } from "../sessions.ts";
import { admit, regrant } from "./members.ts";
import { Provider, type Pending, type Voucher } from "./provider.ts";
import { SsoRefusal, type SsoRefusalCode } from "./refusals.ts";
import { grantFor, type SsoSettings } from "./settings.ts";

/** What a session keeps of the provider's word. Instants are epoch milliseconds. */
interface Vouched extends IdentityKey {
  /** The issuer as the settings had it. A session ends with a change of provider. */
  provider: string;
  /** Those that had a role. */
  groups: string[];
  /** Sealed. */
  voucher?: string;
  endsAt?: number;
  confirmedAt: number;
  triedAt: number;
  isBeingChecked?: boolean;
}

export interface Cookie {
  name: string;
  value: string;
}

/** Where the browser goes next. */
export type Step = { to: string; cookie: Cookie } | { refusal: SsoRefusalCode; next?: string };

/** So that the provider's outage does not lock operators out in the middle of their own. */
const unconfirmedForMs = 3_600_000;
const retryAfterMs = 60_000;
/** Above what a check can take, for the case that its node dies. */
const longestCheckMs = 20_000;

/** Signs people in through the provider, and keeps asking it whether they may stay. */
export class SingleSignOn {
  /** How long someone may take at the provider. */
  readonly pendingForMs = 600_000;
  readonly #database: Database;
  readonly #logger: Logger;
  readonly #sessions: Sessions;
  readonly #settings: SsoSettings;
  readonly #provider: Provider;

  constructor(database: Database, logger: Logger, sessions: Sessions, settings: SsoSettings) {
    this.#database = database;
    this.#logger = logger;
    this.#sessions = sessions;
    this.#settings = settings;
    this.#provider = new Provider(settings);
  }

  /** Each sign-in under way has its own, so that two tabs do not spoil each other's. */
  pendingCookieName(state: string): string {
    return `${this.#sessions.cookieName}.sso-${state.replace(/\W/g, "").slice(0, 8)}`;
  }

  begin(callbackUrl: string, next: string): Promise<Step> {
    return this.#orRefusal(next, async () => {
      const { url, pending } = await this.#provider.begin(callbackUrl);
      const value = await this.#sessions.seal({ ...pending, next, endsAt: Date.now() + this.pendingForMs });
      return { to: url, cookie: { name: this.pendingCookieName(pending.state), value } };
    });
  }

  async finish(sealed: string | undefined, search: string): Promise<Step> {
    const pending = await this.#sessions.unseal<Pending & { next: string; endsAt: number }>(sealed);
    return this.#orRefusal(pending?.next, async () => {
      if (pending?.state !== new URLSearchParams(search).get("state") || pending.endsAt < Date.now()) {
        throw new SsoRefusal("stale");
      }
      const identity = await this.#provider.finish(pending, search);
      const { issuer, subject, isVerified, lastsMs } = identity;
      const grant = grantFor(this.#settings, identity.groups);
      const email = emailSchema.safeParse(identity.email).data;
      if (!grant) {
        await regrant(this.#database, identity, undefined);
        const { groupsClaim } = this.#settings;
        throw new SsoRefusal(
          "no_group",
          `${email ?? subject} has no role. Their claim "${groupsClaim}" holds ${JSON.stringify(identity.groups.slice(0, 50))}.`,
        );
      }
      if (email === undefined) throw new SsoRefusal("no_email");
      // The audit log would name them by it.
      if (isVerified === false) throw new SsoRefusal("unverified", `The provider has not verified ${email}.`);

      const userId = await admit(this.#database, { issuer, subject, email, isVerified }, grant);
      const now = Date.now();
      const vouched: Vouched = {
        provider: this.#settings.issuer,
        issuer,
        subject,
        groups: this.#withRoles(identity.groups),
        voucher: identity.voucher && (await this.#sessions.seal(identity.voucher)),
        endsAt: lastsMs && now + lastsMs,
        confirmedAt: now,
        triedAt: now,
      };
      const value = await this.#sessions.beginVouched(userId, JSON.stringify(vouched));
      this.#logger.info({ email }, "Signed in by single sign-on");
      return { to: pending.next, cookie: { name: this.#sessions.cookieName, value } };
    });
  }

  /** Gives nothing where the session no longer holds. One request at a time asks the provider, as a token is spent by its use. */
  async grantOf(sessionId: string, stored: string | undefined): Promise<Grant | undefined> {
    if (stored === undefined) return undefined;
    const vouched = JSON.parse(stored) as Vouched;
    const { provider, groups, voucher, endsAt = Infinity, confirmedAt, triedAt, isBeingChecked } = vouched;
    const { issuer, recheckMs } = this.#settings;
    const now = Date.now();
    if (provider !== issuer || now >= endsAt) return undefined;
    if (!voucher || now - confirmedAt < recheckMs) return grantFor(this.#settings, groups);

    if (now - triedAt >= (isBeingChecked ? longestCheckMs : Math.min(recheckMs, retryAfterMs))) {
      const claimed = JSON.stringify({ ...vouched, triedAt: now, isBeingChecked: true });
      if (await swapSso(this.#database, sessionId, stored, claimed)) {
        return this.#recheck(sessionId, vouched, claimed);
      }
    } else if (isBeingChecked) {
      await setTimeout(100);
    } else {
      return this.#whileUnconfirmed(vouched);
    }
    return this.grantOf(sessionId, await readSso(this.#database, sessionId));
  }

  async #recheck(sessionId: string, vouched: Vouched, claimed: string): Promise<Grant | undefined> {
    let voucher = await this.#sessions.unseal<Voucher>(vouched.voucher);
    const note = async (news: Partial<Vouched>): Promise<unknown> => {
      const checked = {
        ...vouched,
        voucher: await this.#sessions.seal(voucher),
        triedAt: Date.now(),
        isBeingChecked: false,
        ...news,
      };
      return swapSso(this.#database, sessionId, claimed, JSON.stringify(checked));
    };
    try {
      const standing =
        voucher && (await this.#provider.recheck(vouched.subject, voucher, (renewed) => (voucher = renewed)));
      if (!standing) return void (await deleteSession(this.#database, sessionId));
      const grant = grantFor(this.#settings, standing.groups);
      await note({ groups: this.#withRoles(standing.groups), confirmedAt: Date.now() });
      await regrant(this.#database, vouched, grant);
      return grant;
    } catch (error) {
      if (!(error instanceof SsoRefusal)) throw error;
      this.#logger.warn({}, `Could not ask the sign-in provider about a session: ${error.message}`);
      await note({});
      return this.#whileUnconfirmed(vouched);
    }
  }

  #whileUnconfirmed({ confirmedAt, groups }: Vouched): Grant | undefined {
    return Date.now() - confirmedAt < this.#settings.recheckMs + unconfirmedForMs
      ? grantFor(this.#settings, groups)
      : undefined;
  }

  #withRoles(groups: string[]): string[] {
    return groups.filter((group) => this.#settings.grants.some((grant) => grant.group === group));
  }

  async #orRefusal(next: string | undefined, work: () => Promise<Step>): Promise<Step> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof SsoRefusal)) throw error;
      this.#logger.warn({ reason: error.code }, `Refused a single sign-on: ${error.message}`);
      return { refusal: error.code, next };
    }
  }
}
