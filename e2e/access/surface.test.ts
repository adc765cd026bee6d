import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { roles, type Role } from "../../db/vocabulary.ts";
import { restIdOf } from "../../scheduler/rest-id.ts";
import { installFolder, installTarball } from "../support/installed.ts";
import { jobsConfig, never } from "../support/jobs-config.ts";
import { startProduct, type Product } from "../support/product.ts";
import { createProject } from "../support/project.ts";
import { postgresEnv } from "../support/scoped.ts";
import { bearer, password, send, signIn, withAccounts, type RequestHeaders } from "./callers.ts";
import * as policy from "./policy.ts";
import { discoverSurface, type Action, type Surface } from "./surface.ts";

const schedule = "payroll";
const confidential = "confidential-input";

const project = createProject(jobsConfig);
const tokens = {} as Record<Role, RequestHeaders>;
let node: Product;
let surface: Surface;
let calls: { method: string; path: string }[];
let jobId: string;

const urlOf = (path: string) =>
  node.url +
  path
    .replace(/^\/jobs\/\[id\]/, "/jobs/[jobId]")
    .replace("[jobId]", jobId)
    .replace("[id]", restIdOf(schedule))
    .replace(/\[.*\]/, "unknown");

/** A route's methods are those that it does not answer with 405. */
async function discoverCalls() {
  const paths = surface.routes.flatMap((path) =>
    path.includes("[view]")
      ? ["recurring", "editor", "access", "backfillPlan"].map((view) => path.replace("[view]", view))
      : path,
  );
  const found = [];
  for (const method of ["GET", "POST", "PUT", "PATCH", "DELETE"]) {
    for (const path of paths) {
      if ((await send(method, urlOf(path))).status !== 405) found.push({ method, path });
    }
  }
  // Signing out comes last.
  return found.sort((a, b) => Number(a.path === "/api/session") - Number(b.path === "/api/session"));
}

beforeAll(async () => {
  const bin = await installTarball();
  const env = await postgresEnv();
  await withAccounts(env.DATABASE_URL, async (accounts) => {
    for (const role of roles.toReversed()) {
      await accounts.addUser({ email: `${role}@example.com`, password, role });
      tokens[role] = bearer((await accounts.createToken({ name: role, role })).token);
    }
  });
  node = await startProduct({ cwd: project.folder, bin, env });
  const enqueued = await send("POST", `${node.url}/api/jobs`, tokens.admin, {
    job: "echo",
    input: confidential,
  });
  jobId = JSON.parse(enqueued.text).jobId;
  surface = discoverSurface(join(installFolder, "node_modules/tickbook"));
  calls = await discoverCalls();
}, 400_000);

afterAll(async () => {
  await node?.stop("SIGKILL");
  project.remove();
});

function needs(method: string, path: string) {
  return policy.requests[`${method} ${path}`] ?? (method === "GET" ? "viewer" : undefined);
}

function verdictFor(role: Role | undefined, needed: policy.Needs | undefined) {
  if (needed === undefined) return "a line in policy.ts";
  if (needed === "nothing") return "let in";
  if (!role) return "unauthenticated";
  return roles.indexOf(role) >= roles.indexOf(needed) ? "let in" : "forbidden";
}

function verdictOf({ status, headers }: Awaited<ReturnType<typeof send>>) {
  if (status === 401 || headers.location?.startsWith("/sign-in")) return "unauthenticated";
  if (status === 403) return "forbidden";
  return status < 500 ? "let in" : `status ${status}`;
}

/** Those that take a schedule's or a queue's name get a real one. The rest refuse it, once past authorisation. */
function callAction({ id, page }: Action, headers: RequestHeaders, actor = "") {
  return send("POST", urlOf(page), { ...headers, "next-action": id, "content-type": "text/plain" }, [
    { id: randomBytes(16).toString("hex"), actor },
    schedule,
  ]);
}

const auditLog = async () => JSON.parse((await send("GET", `${node.url}/api/audit`, tokens.admin)).text);

async function defineSchedule() {
  const definition = { cron: never, job: "echo", input: confidential };
  expect((await send("PUT", urlOf("/api/recurring/[id]"), tokens.admin, definition)).status).toBe(200);
}

test("all that the policy lists is found", () => {
  const found = [
    ...surface.pages.map((path) => `GET ${path}`),
    ...calls.map(({ method, path }) => `${method} ${path}`),
  ];
  expect(found).toEqual(expect.arrayContaining(Object.keys(policy.requests)));
  expect(surface.actions.map(({ name }) => name).sort()).toEqual(Object.keys(policy.actions).sort());
});

describe.each([
  { who: "someone signed out", role: undefined, by: undefined },
  ...roles.flatMap((role) => ["session", "token"].map((by) => ({ who: `the ${role}'s ${by}`, role, by }))),
])("$who", ({ role, by }) => {
  let headers: RequestHeaders = {};
  beforeAll(async () => {
    await defineSchedule();
    if (role) headers = by === "token" ? tokens[role] : await signIn(node.url, `${role}@example.com`);
  });

  test("at every page", async () => {
    for (const path of surface.pages) {
      const expected = verdictFor(role, needs("GET", path));
      const answer = await send("GET", urlOf(path), headers);
      expect.soft(verdictOf(answer), path).toBe(expected);
      expect.soft(answer.status, path).not.toBe(404);
      if (expected !== "let in") expect.soft(answer.text, path).not.toMatch(/confidential|admin@example/);
    }
  });

  test("at every server action", async () => {
    for (const action of surface.actions) {
      const { text } = await callAction(
        action,
        headers,
        by === "token" ? `token:${role}` : `${role}@example.com`,
      );
      const outcome = /"ok":(?:true|false,"code":"(\w+)")/.exec(text);
      const verdict = outcome && (/^(unauthenticated|forbidden)$/.exec(outcome[1] ?? "")?.[0] ?? "let in");
      expect.soft(verdict, action.name).toBe(verdictFor(role, policy.actions[action.name]));
    }
  });

  test("at every route", async () => {
    for (const { method, path } of calls) {
      const verdict = verdictOf(await send(method, urlOf(path), headers));
      expect.soft(verdict, `${method} ${path}`).toBe(verdictFor(role, needs(method, path)));
    }
  });
});

test("the audit log names who acted, and nobody who was refused", async () => {
  const { items }: { items: { actor: string; action: string }[] } = JSON.parse(
    (await send("GET", `${node.url}/api/audit?pageSize=500&target=${schedule}`, tokens.admin)).text,
  );
  const actorsOf = (done: string) =>
    new Set(items.flatMap(({ actor, action }) => (action === done ? actor : [])));
  const admins = ["admin@example.com", "token:admin"];
  expect(actorsOf("pause")).toEqual(new Set(["operator@example.com", "token:operator", ...admins]));
  expect(actorsOf("delete")).toEqual(new Set(admins));
});

test("a navigation that skips the layout gets no more than a whole page would", async () => {
  await defineSchedule();
  // The browser says that it has the layout already, so Next renders the page alone.
  const tree = [
    "",
    { children: ["(dashboard)", { children: ["elsewhere", { children: ["__PAGE__", {}] }] }] },
  ];
  async function navigate(path: string, caller: RequestHeaders) {
    const headers = {
      ...caller,
      rsc: "1",
      "next-router-state-tree": encodeURIComponent(JSON.stringify(tree)),
    };
    return (await fetch(urlOf(path), { headers, redirect: "follow" })).text();
  }
  const allowed = await navigate("/recurring/[id]", tokens.viewer);
  expect(allowed).toContain(confidential);
  const layout = "Providers";
  expect((await send("GET", urlOf("/recurring/[id]"), tokens.viewer)).text).toContain(layout);
  expect(allowed).not.toContain(layout);

  for (const path of surface.pages.filter((each) => needs("GET", each) !== "nothing")) {
    const text = await navigate(path, {});
    expect.soft(text, path).toContain("NEXT_REDIRECT;replace;/sign-in");
    expect.soft(text, path).not.toContain("takenAt");
  }
});

test("every write from another site's page is refused, even with an admin's cookie", async () => {
  await defineSchedule();
  const admin = await signIn(node.url, "admin@example.com");
  const before = await auditLog();
  const marks: RequestHeaders[] = [
    { origin: "https://elsewhere.test" },
    { origin: "null" },
    { "sec-fetch-site": "same-site" },
  ];
  for (const mark of marks) {
    const headers = { ...admin, ...mark };
    for (const { method, path } of calls.filter((call) => call.method !== "GET")) {
      expect.soft((await send(method, urlOf(path), headers)).status, `${method} ${path}`).toBe(403);
    }
    for (const action of surface.actions) {
      expect.soft((await callAction(action, headers)).status, action.name).toBe(403);
    }
  }
  expect(await auditLog()).toEqual(before);
  expect(
    (await send("POST", urlOf("/api/recurring/[id]/trigger"), { ...admin, origin: node.url })).status,
  ).toBe(200);
});

test("every answer has the security headers, and a page's scripts a nonce that is never used again", async () => {
  const nonces = new Set();
  const paths = ["/recurring", "/recurring", "/access", "/nothing", "/api/health", "/api/jobs", "/icon.svg"];
  for (const path of paths) {
    const { headers, text } = await send("GET", node.url + path, tokens.viewer);
    expect(headers, path).toMatchObject({ "x-content-type-options": "nosniff", "x-frame-options": "DENY" });
    const nonce = /script-src 'nonce-(\S+)' 'strict-dynamic';/.exec(
      `${headers["content-security-policy"]}`,
    )![1];
    nonces.add(nonce);
    for (const [tag] of text.matchAll(/<script[^>]*>/g)) expect(tag, path).toContain(`nonce="${nonce}"`);
  }
  expect(nonces.size).toBe(paths.length);
});
