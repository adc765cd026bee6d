import { join } from "node:path";
import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { consoleLogger } from "../../scheduler/logger.ts";
import { onBothDatabases } from "../../test/engine.ts";
import { folderWith } from "../../test/folder.ts";
import { clientAddressHeader } from "./client-address.ts";
import type { Guard } from "./guard.ts";
import { startGuard } from "./start-guard.ts";

const [email, password] = ["ada@example.com", "correct horse battery"];
const firstAdmin = { TICKBOOK_ADMIN_EMAIL: email, TICKBOOK_ADMIN_PASSWORD: password };
const local = { host: "localhost", [clientAddressHeader]: "127.0.0.1" };

async function signIn(guard: Guard, given = password) {
  const { name, value } = await guard.signIn(new Headers(local), { email, password: given });
  return new Headers({ ...local, cookie: `${name}=${encodeURIComponent(value)}` });
}

onBothDatabases((createCluster) => {
  async function setUp() {
    // Better Auth keeps the real time.
    const { database } = await createCluster(new Date().toISOString());
    const start = (env = {}, host = "127.0.0.1") => startGuard(database, host, env, consoleLogger);
    return { database, start };
  }

  test("the first account closes a server, and removing it opens only one that starts afterwards", async () => {
    const { start } = await setUp();
    const guard = await start();
    expect(await guard.identify(new Headers(local))).toEqual({
      kind: "local",
      owners: null,
      actor: "local",
      role: "admin",
    });

    await guard.accountsFor("local").addUser({ email, password });
    await expect(guard.identify(new Headers(local))).rejects.toMatchObject({ code: "unauthenticated" });
    await guard.accountsFor(email).removeUser({ email, force: true });
    expect(await guard.isOpen()).toBe(false);
    expect(await (await start()).isOpen()).toBe(true);
  });

  test("a network is served once the environment has made an admin, whose password no restart resets", async () => {
    const { start } = await setUp();
    await expect(start({}, "0.0.0.0")).rejects.toThrow("tickbook user add");
    await expect(start({ TICKBOOK_ADMIN_EMAIL: email })).rejects.toThrow(
      "TICKBOOK_ADMIN_PASSWORD is required",
    );

    const file = join(await folderWith({ password: `${password}\n` }), "password");
    await expect(start({ ...firstAdmin, TICKBOOK_ADMIN_PASSWORD_FILE: file })).rejects.toThrow("not both");
    await start({ TICKBOOK_ADMIN_EMAIL: email, TICKBOOK_ADMIN_PASSWORD_FILE: file }, "0.0.0.0");

    const guard = await start({ ...firstAdmin, TICKBOOK_ADMIN_PASSWORD: "a later password" }, "0.0.0.0");
    expect(await guard.identify(await signIn(guard))).toEqual({
      kind: "user",
      owners: null,
      actor: email,
      role: "admin",
    });
  });

  test("changing one's password ends every other session", async () => {
    const guard = await (await setUp()).start(firstAdmin);
    const [here, elsewhere] = [await signIn(guard), await signIn(guard)];
    await guard.changeOwnPassword(here, { current: password, password: "a later password" });
    expect(await guard.identify(here)).toMatchObject({ actor: email });
    await expect(guard.identify(elsewhere)).rejects.toThrow("not signed in");
  });

  test("a sign-in that is under way while the password changes gives no session", async () => {
    const { database, start } = await setUp();
    const guard = await start(firstAdmin);
    await signIn(guard);
    // As a reset would, once the old password has been read and before the session is stored.
    await database.query(sql`
      create function tickbook.reset() returns trigger language plpgsql
      as 'begin update tickbook.credentials set password = reverse(password); return new; end'`);
    onTestFinished(async () => void (await database.query(sql`drop function tickbook.reset cascade`)));
    await database.query(
      sql`create trigger reset before insert on tickbook.sessions for each row execute function tickbook.reset()`,
    );
    await expect(signIn(guard)).rejects.toThrow("password is wrong");
  });

  test("a session's end moves on with use, and once passed is final", async () => {
    const { database, start } = await setUp();
    const guard = await start(firstAdmin);
    const session = await signIn(guard);
    const idleFor = (days: number) =>
      database.query(
        sql`update tickbook.sessions set expires_at = expires_at - make_interval(days => ${days})`,
      );
    for (const days of [13, 13]) {
      await idleFor(days);
      expect(await guard.identify(session)).toMatchObject({ actor: email });
    }
    await idleFor(15);
    await expect(guard.identify(session)).rejects.toThrow("not signed in");
  });

  test("a database that fails lets nobody in, and signs nobody out", async () => {
    const { database, start } = await setUp();
    const guard = await start(firstAdmin);
    const session = await signIn(guard);
    await database.query(sql`alter table tickbook.sessions rename to away`);
    const failure = await guard.identify(session).catch((error: unknown) => error);
    await database.query(sql`alter table tickbook.away rename to sessions`);
    expect(failure).toBeInstanceOf(Error);
    expect(failure).not.toMatchObject({ code: "unauthenticated" });
    expect(await guard.identify(session)).toMatchObject({ actor: email });
  });

  test("with a secret of the nodes' own, the one in the database signs nothing", async () => {
    const { start } = await setUp();
    const env = { ...firstAdmin, TICKBOOK_AUTH_SECRET: "k3J9x7Qm2Lp8Zr4Tn6Vb1Wc5Yd0Hs-gFa" };
    const session = await signIn(await start(env));
    expect(await (await start(env)).identify(session)).toMatchObject({ actor: email });
    await expect((await start()).identify(session)).rejects.toThrow("not signed in");
    await expect(start({ TICKBOOK_AUTH_SECRET: "short" })).rejects.toThrow("at least 32 characters");
  });
});
