import { afterAll, beforeAll, expect, test } from "vitest";
import type { Accounts } from "../../server/auth/accounts.ts";
import { attemptLimits } from "../../server/auth/attempts.ts";
import { startProduct, type Product } from "../support/product.ts";
import { createProject } from "../support/project.ts";
import { postgresEnv } from "../support/scoped.ts";
import { bearer, password, send, signIn, trySignIn, withAccounts, type RequestHeaders } from "./callers.ts";

const admin = "admin@example.com";
const project = createProject();
let env: { DATABASE_URL: string } & Record<string, string>;
let one: Product;
let two: Product;

const start = (...args: string[]) => startProduct({ cwd: project.folder, env, args });
const change = <Result>(work: (accounts: Accounts) => Promise<Result>) =>
  withAccounts(env.DATABASE_URL, work);
const addUser = (email: string) =>
  change((accounts) => accounts.addUser({ email, password, role: "operator" }));

/** What each node answers to the same request. */
async function statuses(headers: RequestHeaders, method = "GET", path = "queues") {
  return Promise.all(
    [one, two].map(async ({ url }) => (await send(method, `${url}/api/${path}`, headers)).status),
  );
}

beforeAll(async () => {
  env = { ...(await postgresEnv()), TICKBOOK_ADMIN_EMAIL: admin, TICKBOOK_ADMIN_PASSWORD: password };
  [one, two] = await Promise.all([start(), start("--trust-proxy", "127.0.0.1")]);
});

afterAll(async () => {
  await Promise.all([one?.stop("SIGKILL"), two?.stop("SIGKILL")]);
  project.remove();
});

test("nodes that start together make one admin from the environment, and ask for sign-in", async () => {
  expect(await change((accounts) => accounts.listUsers())).toMatchObject([{ email: admin, role: "admin" }]);
  expect(await statuses({})).toEqual([401, 401]);
  expect((await send("GET", `${one.url}/api/queues`)).headers["www-authenticate"]).toBe("Bearer");
});

test("the cookie is hidden from scripts and other sites, and from plain HTTP where it came over HTTPS", async () => {
  const cookieOf = async (headers: RequestHeaders) =>
    (await trySignIn(one.url, admin, password, headers)).headers["set-cookie"]![0];
  const plain = await cookieOf({});
  expect(plain).toMatch(/HttpOnly; SameSite=lax/i);
  expect(plain).not.toContain("; Secure");
  expect(await cookieOf({ host: "tickbook.test", origin: "https://tickbook.test" })).toContain("; Secure");
});

test("a session holds on every node and through a restart, until it is signed out", async () => {
  const session = await signIn(one.url, " Admin@Example.com ");
  const other = await signIn(two.url, admin);
  expect(await statuses(session)).toEqual([200, 200]);
  expect(await statuses({ cookie: session.cookie!.replace(/=./, "=_") })).toEqual([401, 401]);

  await one.stop("SIGKILL");
  one = await start();
  expect(await statuses(session)).toEqual([200, 200]);

  expect((await send("DELETE", `${two.url}/api/session`, session)).status).toBe(204);
  expect(await statuses(session)).toEqual([401, 401]);
  expect(await statuses(other)).toEqual([200, 200]);
});

test("a revoked token is refused at once, on every node", async () => {
  const token = bearer((await change((accounts) => accounts.createToken({ name: "deploy" }))).token);
  expect(await statuses(token)).toEqual([200, 200]);
  await change((accounts) => accounts.revokeToken({ name: "deploy" }));
  expect(await statuses(token)).toEqual([401, 401]);
});

test("a lowered role and a removal hold at once, and a new user of the same email inherits nothing", async () => {
  const email = "leaver@example.com";
  await addUser(email);
  const session = await signIn(one.url, email);
  expect(await statuses(session, "POST", "jobs/1/cancel")).toEqual([404, 404]);

  await change((accounts) => accounts.setRole({ email, role: "viewer" }));
  expect(await statuses(session, "POST", "jobs/1/cancel")).toEqual([403, 403]);

  await change((accounts) => accounts.removeUser({ email }));
  expect(await statuses(session)).toEqual([401, 401]);
  expect((await trySignIn(one.url, email)).status).toBe(401);

  await addUser(email);
  expect(await statuses(session)).toEqual([401, 401]);
});

test("neither a forged header, another node nor a burst escapes the limit on attempts", async () => {
  const email = "target@example.com";
  await addUser(email);
  const limit = attemptLimits.perEmailAndAddress;
  const forged = ["x-forwarded-for", "x-real-ip", "cf-connecting-ip", "x-tickbook-client-address"];
  const from = (n: number) => Object.fromEntries(forged.map((name) => [name, `203.0.113.${n}`]));

  const burst = Array.from({ length: limit + 5 }, (_, n) => trySignIn(one.url, email, "wrong", from(n)));
  const answered = (await Promise.all(burst)).map(({ status }) => status).sort();
  expect(answered).toEqual([...Array(limit).fill(401), ...Array(5).fill(429)]);

  const refused = await trySignIn(one.url, email, password, from(99));
  expect(refused.status).toBe(429);
  expect(Number(refused.headers["retry-after"])).toBeGreaterThan(0);
  expect((await trySignIn(two.url, email)).status).toBe(429);

  // The second node trusts its proxy to name the client, so the account's owner is not locked out.
  expect((await trySignIn(two.url, email, password, { "x-forwarded-for": "203.0.113.7" })).status).toBe(204);
});

test("there is no sign-up, and a wrong email is answered as a wrong password is", async () => {
  const signUp = { name: "Eve", email: "eve@example.com", password };
  expect((await send("POST", `${one.url}/api/auth/sign-up/email`, {}, signUp)).status).toBe(401);
  const [unknown, wrong] = [await trySignIn(one.url, signUp.email), await trySignIn(one.url, admin, "wrong")];
  expect(unknown).toMatchObject({ status: 401, text: wrong.text });
});

test("the log holds no password", () => {
  expect(one.output()).toContain("Refused a sign-in");
  expect(one.output() + two.output()).not.toMatch(/correct horse|"wrong"/);
});
