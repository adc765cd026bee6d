import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, expect, test } from "vitest";
import { installTarball } from "../support/installed.ts";
import { enqueue, jobOn } from "../support/jobs-config.ts";
import { checkout, createProject, writeFiles } from "../support/project.ts";
import { postgresEnv, product, tickbook } from "../support/scoped.ts";

const { folder: cwd, remove } = createProject();
let bin: string;
beforeAll(async () => {
  bin = await installTarball(cwd);
}, 400_000);
afterAll(remove);

test("init and start run the written job, and serve the dashboard with its assets", async () => {
  expect((await tickbook(["init"], { cwd, bin }).exited).exitCode).toBe(0);
  const node = await product({ cwd, bin });

  const [schedule] = (await node.api("GET", "recurring")).body.items;
  const { jobId } = (await node.api("POST", `recurring/${schedule.id}/trigger`)).body;
  await expect.poll(jobOn(node, jobId)).toMatchObject({ state: "Completed" });

  const page = await (await fetch(`${node.url}/recurring`)).text();
  expect(page).toContain(schedule.name);
  const assets = new Set(page.match(/\/_next\/static\/[\w./~-]+\.(css|js|woff2)/g));
  expect(assets.size).toBeGreaterThan(1);
  for (const asset of assets) expect((await fetch(node.url + asset)).status, asset).toBe(200);
});

test("in a Next.js app, jobs use its aliases, .tsx and server-only, and its own Next files are not run", async () => {
  const mustNotRun = 'throw new Error("This belongs to the app");';
  writeFiles(cwd, {
    "next.config.js": mustNotRun,
    "instrumentation.ts": mustNotRun,
    "tsconfig.json": JSON.stringify({ compilerOptions: { jsx: "preserve", paths: { "@/*": ["./src/*"] } } }),
    "src/mail.tsx": `
      import "server-only";
      import { renderToStaticMarkup } from "react-dom/server";
      export const render = (name: string) => renderToStaticMarkup(<p>Hello, {name}</p>);`,
    "mail.config.ts": `
      import { defineConfig, defineJob } from "tickbook";
      import { render } from "@/mail";
      export default defineConfig({ jobs: [defineJob({ name: "mail", run: () => render("Ada") })] });`,
  });
  const node = await product({ cwd, bin, args: ["--config", "mail.config.ts"], env: await postgresEnv() });
  await expect.poll(jobOn(node, await enqueue(node, "mail"))).toMatchObject({ result: "<p>Hello, Ada</p>" });
});

test("on PostgreSQL the library loads neither Next nor PGlite, and lets the process end", async () => {
  writeFiles(cwd, {
    "forbid.mjs": `
      export function resolve(specifier, context, next) {
        if (/^(next|react|@electric-sql)/.test(specifier)) throw new Error("Loaded " + specifier);
        return next(specifier, context);
      }`,
    "library.mjs": `
      import { register } from "node:module";
      register("./forbid.mjs", import.meta.url);
      const { createTickbook, defineJob } = await import("tickbook");

      let done;
      const ran = new Promise((resolve) => (done = resolve));
      const jobs = [defineJob({ name: "greet", run: ({ input }) => done(input) })];
      const tickbook = await createTickbook({ databaseUrl: process.argv[2], dataDir: "data", jobs });
      await tickbook.start();
      await tickbook.jobs.enqueue("greet", "Hello");
      console.log(await ran);
      await tickbook.stop();`,
  });
  const run = (...args: string[]) => execa(process.execPath, ["library.mjs", ...args], { cwd });
  expect((await run((await postgresEnv()).DATABASE_URL)).stdout).toBe("Hello");
  await expect(run()).rejects.toThrow("Loaded @electric-sql/pglite");
});

test.each(["nodenext", "preserve"])("types resolve under module %s", async (module) => {
  writeFiles(cwd, {
    "typed/tsconfig.json": JSON.stringify({
      compilerOptions: { module, strict: true, noEmit: true, target: "es2022", skipLibCheck: true },
    }),
    "typed/use.mts": `
      import { Cron, defineConfig, defineJob } from "tickbook";
      import { createTestTickbook } from "tickbook/testing";
      import { z } from "zod";

      const job = defineJob({ name: "digest", input: z.object({ list: z.string() }), run: ({ input }) => input.list });
      defineConfig({ schedules: [{ cron: Cron.daily({ hour: 8 }), job, input: { list: "daily" } }] });
      // @ts-expect-error The input does not fit.
      defineConfig({ schedules: [{ cron: "* * * * *", job, input: { list: 1 } }] });
      const test = await createTestTickbook({ now: new Date(), jobs: [job] });
      // @ts-expect-error An instant is a Date.
      export const next: string | null | undefined = (await test.schedules.get("digest"))?.nextExecution;`,
  });
  const tsc = join(checkout, "node_modules/.bin/tsc");
  expect(await execa(tsc, ["--project", "typed"], { cwd, reject: false })).toMatchObject({
    stdout: "",
    exitCode: 0,
  });
});
