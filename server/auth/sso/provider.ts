// All that Tickbook asks of an OpenID Connect provider, through openid-client.
import * as client from "openid-client";
import { SsoRefusal } from "./refusals.ts";
import type { SsoSettings } from "./settings.ts";

/** What must be kept, by the browser, between leaving for the provider and coming back. */
export interface Pending {
  state: string;
  nonce: string;
  verifier: string;
  callbackUrl: string;
}

/** A token with which the provider can be asked about the user again. */
export type Voucher = { refreshToken: string } | { accessToken: string };

export interface Standing {
  groups: string[];
  voucher: Voucher | undefined;
}

export interface Identity extends Standing {
  issuer: string;
  subject: string;
  email: unknown;
  /** Undefined where the provider does not say. */
  isVerified: boolean | undefined;
  /** Set where it cannot be renewed. */
  lastsMs: number | undefined;
}

type Claims = Record<string, unknown>;
type Tokens = Awaited<ReturnType<typeof client.refreshTokenGrant>>;

const timeoutSeconds = 5;
const longestUnrenewedSeconds = 3600;

/** The library's errors carry the provider's whole answer, so only their words are kept. */
function refusalOf(error: unknown): SsoRefusal {
  if (error instanceof SsoRefusal) return error;
  const {
    message,
    error: code,
    error_description: description,
    cause,
    status = cause?.status,
  } = Object(error);
  const detail = [message, code, description, cause?.message]
    .filter((part) => typeof part === "string")
    .join(": ");
  if (error instanceof client.AuthorizationResponseError) return new SsoRefusal("denied", detail);
  const isAway =
    error instanceof TypeError || status >= 500 || status === 429 || Object(error).code === "OAUTH_TIMEOUT";
  return new SsoRefusal(isAway ? "unreachable" : "failed", detail);
}

function refuse(error: unknown): never {
  throw refusalOf(error);
}

export class Provider {
  readonly #settings: SsoSettings;
  #discovery: Promise<client.Configuration> | undefined;

  constructor(settings: SsoSettings) {
    this.#settings = settings;
  }

  async begin(callbackUrl: string): Promise<{ url: string; pending: Pending }> {
    const config = await this.#discover();
    const offered = config.serverMetadata().scopes_supported ?? [];
    const usual = [
      "openid",
      "email",
      "profile",
      ...["groups", "offline_access"].filter((scope) => offered.includes(scope)),
    ];
    const pending = {
      state: client.randomState(),
      nonce: client.randomNonce(),
      verifier: client.randomPKCECodeVerifier(),
      callbackUrl,
    };
    const url = client.buildAuthorizationUrl(config, {
      redirect_uri: callbackUrl,
      scope: this.#settings.scopes ?? usual.join(" "),
      state: pending.state,
      nonce: pending.nonce,
      code_challenge: await client.calculatePKCECodeChallenge(pending.verifier),
      code_challenge_method: "S256",
    });
    return { url: url.href, pending };
  }

  /** `search` is the query with which the browser came back. */
  async finish({ state, nonce, verifier, callbackUrl }: Pending, search: string): Promise<Identity> {
    const config = await this.#discover();
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
    const tokens = await client
      .authorizationCodeGrant(config, new URL(callbackUrl + search), checks)
      .catch(refuse);
    const { refresh_token: refreshToken, access_token: accessToken, expires_in: lasts = Infinity } = tokens;
    const own = tokens.claims()!;
    const isWhole = refreshToken && own.email && this.#groupsIn(own);
    const info = isWhole ? {} : await this.#userInfo(accessToken, own.sub).catch(refuse);
    const { email, email_verified: verified }: Claims = own.email
      ? { ...(own.email === info.email && info), ...own }
      : info;
    return {
      issuer: own.iss,
      subject: own.sub,
      // Entra gives no email for an account without a mailbox.
      email: email ?? own.preferred_username,
      isVerified: email === undefined || verified === undefined ? undefined : String(verified) === "true",
      groups: this.#groupsIn(own) ?? this.#groupsIn(info) ?? [],
      voucher: refreshToken ? { refreshToken } : this.#groupsIn(info) && { accessToken },
      lastsMs: refreshToken ? undefined : Math.min(lasts, longestUnrenewedSeconds) * 1000,
    };
  }

  /** Gives nothing where the provider no longer stands for the user. */
  async recheck(
    subject: string,
    voucher: Voucher,
    onRenewed: (voucher: Voucher) => void,
  ): Promise<Standing | undefined> {
    const config = await this.#discover();
    try {
      if ("accessToken" in voucher) {
        return { voucher, groups: this.#groupsIn(await this.#userInfo(voucher.accessToken, subject)) ?? [] };
      }
      const tokens: Tokens = await client.refreshTokenGrant(config, voucher.refreshToken);
      // The old token may be spent now, whatever becomes of the rest.
      const renewed = { refreshToken: tokens.refresh_token ?? voucher.refreshToken };
      onRenewed(renewed);
      if ((tokens.claims()?.sub ?? subject) !== subject) return undefined;
      const groups =
        this.#groupsIn(tokens.claims() ?? {}) ??
        this.#groupsIn(await this.#userInfo(tokens.access_token, subject));
      return { voucher: renewed, groups: groups ?? [] };
    } catch (error) {
      const isTokenRefused =
        error instanceof client.WWWAuthenticateChallengeError &&
        error.cause.some(({ scheme }) => scheme === "bearer");
      return isTokenRefused || Object(error).error === "invalid_grant" ? undefined : refuse(error);
    }
  }

  /** The claim's name may be a path, as Keycloak's `realm_access.roles` is, or have dots of its own. */
  #groupsIn(claims: Claims): string[] | undefined {
    const { groupsClaim } = this.#settings;
    if (groupsClaim === "email" && String(claims.email_verified) !== "true") return undefined;
    const value =
      claims[groupsClaim] ?? groupsClaim.split(".").reduce<unknown>((part, key) => Object(part)[key], claims);
    return value == null ? undefined : [value].flat().filter((group) => typeof group === "string");
  }

  async #userInfo(accessToken: string, subject: string): Promise<Claims> {
    const config = await this.#discover();
    return config.serverMetadata().userinfo_endpoint
      ? client.fetchUserInfo(config, accessToken, subject)
      : {};
  }

  /** At the first need, so that a provider that is down keeps no node from starting. */
  #discover(): Promise<client.Configuration> {
    const { issuer, clientId, clientSecret } = this.#settings;
    const inHeader = client.ClientSecretBasic(clientSecret);
    const inBody = client.ClientSecretPost(clientSecret);
    // A client is registered for the header unless someone chose otherwise.
    const authenticate: client.ClientAuth = (server, ...rest) =>
      (server.token_endpoint_auth_methods_supported?.includes("client_secret_basic") === false
        ? inBody
        : inHeader)(server, ...rest);
    return (this.#discovery ??= client
      .discovery(new URL(issuer), clientId, undefined, authenticate, {
        timeout: timeoutSeconds,
        // The settings allow plain HTTP on loopback alone.
        execute: /^http:/i.test(issuer) ? [client.allowInsecureRequests] : [],
        // Inside Next.js, fetch may otherwise answer from a cache.
        [client.customFetch]: (url, options) => fetch(url, { ...options, cache: "no-store" } as RequestInit),
      })
      .catch((error: unknown) => {
        this.#discovery = undefined;
        return refuse(error);
      }));
  }
}
