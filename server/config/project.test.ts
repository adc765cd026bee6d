import { realpathSync } from "node:fs";
import { rm, truncate, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { folderWith } from "../../test/folder.ts";
import { jobContext } from "../../test/job-context.ts";
import { loadProject } from "./project.ts";

const file = "tickbook.schedules.json";
const load = async (files: Parameters<typeof folderWith>[0], configPath?: string) =>
  loadProject({ cwd: await folderWith(files), configPath });
const listing = (...entries: unknown[]) =>
  `{ "schedules": [\n${entries.map((entry) => JSON.stringify(entry)).join(",\n")}\n] }`;

describe("the config", () => {
  test("is optional, as is the schedules file", async () => {
    expect(await load({})).toMatchObject({ sources: [], options: { jobs: [], placedSchedules: [] } });
  });

  test.each(["ts", "mts", "js", "mjs"])(
    "is found as .%s, and imports tickbook uninstalled",
    async (ending) => {
      const source = `import { Cron, defineConfig } from "tickbook";
      export default defineConfig({ app: await Promise.resolve(Cron.hourly().source) });`;
      expect((await load({ [`tickbook.config.${ending}`]: source })).options.app).toBe("0 * * * *");
    },
  );

  test("gets the package, though a tsconfig's baseUrl has a tickbook.ts in it", async () => {
    const project = await load({
      "tsconfig.json": `{ "compilerOptions": { "baseUrl": "." } }`,
      "tickbook.ts": "export {};",
      "tickbook.config.ts": `import { defineConfig } from "tickbook"; export default defineConfig({ app: "a" });`,
    });
    expect(project.options.app).toBe("a");
  });

  test("may be CommonJS", async () => {
    expect((await load({ "tickbook.config.js": "module.exports = { app: 'old' };" })).options.app).toBe(
      "old",
    );
  });

  test("imports a Next.js app's code", async () => {
    const project = await load({
      "tsconfig.json": `{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }`,
      "node_modules/react/jsx-runtime.js": "exports.jsx = (tag) => tag;",
      "src/mail.tsx": `import "server-only"; export const mail: string = <article />;`,
      "tickbook.config.ts": `import { mail } from "@/mail"; export default { app: mail };`,
    });
    expect(project.options.app).toBe("article");
  });

  test("given by path, brings the schedules file beside it", async () => {
    const files = {
      "ops/prod.ts": "export default {};",
      [`ops/${file}`]: listing({ job: "a" }),
      [file]: "broken",
    };
    expect((await load(files, "ops/prod.ts")).options.placedSchedules).toHaveLength(1);
    await expect(load(files, "ops/none.ts")).rejects.toThrow(/There is no config at .*none\.ts/);
  });

  test.each([
    [
      `\nthrow new Error("API_KEY is not set");`,
      /^Cannot load tickbook.config.ts \(.*:2\): API_KEY is not set$/,
    ],
    [`import "./jobs/broken.ts";`, /^Cannot load tickbook.config.ts \(jobs\/broken.ts:3\): .*undefined.*$/],
    [`import "left-pad";`, /^Cannot load .*Cannot find module 'left-pad'.*$/],
    [`export default {\n  app: ,\n};`, /^Cannot load .*tickbook.config.ts:2.*$/],
    [`throw "plain";`, /: plain$/],
    [`export const config = {};`, /must end with: export default defineConfig/],
    [`export default () => ({});`, /must end with: export default defineConfig/],
    [`export default { jobs: {} };`, /jobs must be an array/],
  ])("%j gives one line", async (source, message) => {
    const files = { "tickbook.config.ts": source, "jobs/broken.ts": "let a: any;\n\na.b;" };
    await expect(load(files)).rejects.toMatchObject({
      code: "invalid_config",
      message: expect.stringMatching(message),
    });
  });
});

describe("the schedules file", () => {
  test("reads the same with a BOM, CRLF, comments, trailing commas and $schema", async () => {
    const clean = await load({ [file]: listing({ cron: "* * * * *", job: "a", input: { url: "a//b" } }) });
    const saved = `\ufeff{ "$schema": "x", "schedules": [ // all\r\n/* a */ { "cron": "* * * * *", "job": "a", "input": { "url": "a//b", }, },\r\n], }`;
    expect((await load({ [file]: saved })).options).toEqual(clean.options);
  });

  test.each([
    [`{\r\n"schedules": [\r\n{}\r\n{}\r\n]}`, /json:4: Syntax error: a comma is missing/],
    [`{\n“schedules”: []}`, /json:2: .*straight double quotes/],
    [`{"schedules": [\n{"command": "grep \\d"}]}`, /json:2: .*backslash/],
    [`{\n"shedules": []}`, /json:2: Unknown key "shedules". Did you mean "schedules"\?/],
    [`{"schedules": [], "schedules": []}`, /"schedules" is given twice/],
    ["```json\n{}\n```", /json:1: .*Markdown's fence/],
    [`{"schedules": [\n{"grace": NaN}]}`, /json:2: .*JSON has no NaN/],
    [`{"schedules": [{"grace": -Infinity}]}`, /JSON has no -Infinity/],
    [`[]`, /must hold \{ "schedules"/],
    [`// nothing`, /is empty/],
    ["[".repeat(100_000), /nested too deeply/],
    [Buffer.from(listing(), "utf16le").fill(0xff, 0, 1), /not UTF-8/],
  ])("is refused whole: case %#", async (text, message) => {
    await expect(load({ [file]: text })).rejects.toThrow(message);
  });

  test("may be given by path, with its ending in any case", async () => {
    const { options } = await load({ "Prod.JSON": listing({ job: "a" }) }, "Prod.JSON");
    expect(options.placedSchedules).toEqual([{ place: "Prod.JSON:2", definition: { job: "a" } }]);
  });

  test("is refused past 20 MB", async () => {
    const cwd = await folderWith({ [file]: "" });
    await truncate(join(cwd, file), 21 * 2 ** 20);
    await expect(loadProject({ cwd })).rejects.toMatchObject({ code: "too_large" });
  });

  test.each([
    [`{ "name": " b ", "comand": "x" }`, "b", /Unknown key "comand". Did you mean "command"\?/],
    [`{ "job": "b", "timezone": "UTC" }`, "b", /Did you mean "timeZone"\?/],
    [`{ "job": "b", "cron": "1", "cron": "2" }`, "b", /"cron" is given twice/],
    [`{ "name": "b", "command": "x", "retry": {} }`, "b", /"retry" is a policy/],
    [`{ "name": "b", "command": "x", "job": "y" }`, "b", /exactly one of/],
    [`{ "name": "b", "command": "x", "input": 1 }`, "b", /"input" is only for a "job"/],
    [
      `{ "name": "b", "command": { "command": "x", "timeout": { "after": "30" } } }`,
      "b",
      /timeout.after must/,
    ],
    [`{ "job": "b", "input": { "ids": [1, 1234567890123456789] } }`, "b", /at input.ids.1 cannot be kept/],
    [
      `{ "name": "b", "http": { "url": "http://a.test", "body": 1e999 } }`,
      "b",
      /at http.body cannot be kept/,
    ],
    [`{ "name": "b", "http": "example.com" }`, "b", /url must be a whole/],
    [`{ "command": "x" }`, null, /name is required/],
    [`{ "name": "a", "command": "other" }`, "a", /taken by a job type in tickbook.schedules.json:2/],
    [`"0 8 * * *"`, null, /must be an object/],
  ])("isolates %s", async (entry, name, message) => {
    const text = `{ "schedules": [\n{ "name": "a", "command": "x" },\n${entry},\n{ "job": "c" }] }`;
    const { options } = await load({ [file]: text });
    expect(options.jobs?.map((type) => type.name)).toEqual(["a"]);
    expect(options.placedSchedules).toEqual([
      { place: `${file}:2`, definition: { name: "a", job: "a" } },
      { place: `${file}:3`, name, message: expect.stringMatching(message) },
      { place: `${file}:4`, definition: { job: "c" } },
    ]);
  });

  test("makes job types with policies, whose commands run beside the file", async () => {
    const cwd = await folderWith({
      [file]: listing(
        { name: "where", cron: "* * * * *", command: { command: "pwd", retry: { attempts: 2 } } },
        { name: "ping", cron: "* * * * *", http: { url: "http://127.0.0.1/", mutex: {} } },
      ),
    });
    const { jobs = [] } = (await loadProject({ cwd })).options;
    expect(jobs).toMatchObject([{ name: "where", retry: { attempts: 2 } }, { mutex: { mode: "wait" } }]);
    const context = jobContext();
    await jobs[0]?.run(context);
    expect(context.lines).toEqual([`info ${realpathSync(cwd)}`]);
  });

  test("is read again on reload, and an entry that went bad keeps its last good job type", async () => {
    const cwd = await folderWith({
      [file]: listing({ name: "a", command: "x" }, { name: "b", command: "x" }),
    });
    const project = await loadProject({ cwd });
    await writeFile(join(cwd, file), listing({ name: "a", comand: "x" }, { name: "c", command: "x" }));
    const { jobs = [] } = await project.reloadDeclarations();
    expect(jobs.map(({ name }) => name)).toEqual(["c", "a"]);
    expect(jobs[1]).toBe(project.options.jobs?.[0]);

    await rm(join(cwd, file));
    await expect(project.reloadDeclarations()).rejects.toThrow("there is no such file");
  });
});

describe("alerts in the schedules file", () => {
  const alerting = (alerts: object) => ({
    [file]: JSON.stringify({ publicUrl: "https://example.com", alerts, schedules: [] }),
  });
  const routed = alerting({
    routes: [{ match: { owner: "billing" }, slackUrl: { fromEnv: "BILLING_SLACK" } }],
  });

  test("need no config, and take secrets from the environment", async () => {
    vi.stubEnv("BILLING_SLACK", "https://example.com/hook");
    expect((await load(routed)).options).toMatchObject({
      publicUrl: "https://example.com",
      alerts: { routes: [{ slackUrl: "https://example.com/hook" }] },
    });
  });

  test("name a variable that is missing, and never the value of one that is wrong", async () => {
    await expect(load(routed)).rejects.toThrow(/takes the variable BILLING_SLACK, which is not set/);
    vi.stubEnv("BILLING_SLACK", "hunter2");
    await expect(load(routed)).rejects.toThrow(/^(?!.*hunter2).*slackUrl.*must be an http or https URL/s);
  });

  test("are refused where the config has its own", async () => {
    const config = 'export default { alerts: { webhookUrl: "https://example.com" } };';
    await expect(
      load({ ...alerting({ slackUrl: "https://example.com" }), "tickbook.config.mjs": config }),
    ).rejects.toThrow(/alerts/);
  });
});
