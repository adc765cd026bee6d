import { expect, test } from "vitest";
import { enqueue, jobOn } from "../support/jobs-config.ts";
import { writeFiles } from "../support/project.ts";
import { postgresEnv, product, projectFolder, tickbook } from "../support/scoped.ts";

const config = (more = "") => `
  import { first } from "./first.ts";
  import { second } from "./second.mjs";
  export default { environment: "development", jobs: [{ name: "say", run: () => first + second }], ${more} };`;

test("dev waits until a foreign database is adopted, reloads what is saved, and survives a broken edit", async () => {
  const cwd = projectFolder({
    "tickbook.config.ts": config(),
    "first.ts": 'export const first: string = "a";',
    "second.mjs": 'export { second } from "./third.cjs";',
    "third.cjs": 'exports.second = "b";',
  });
  const env = await postgresEnv();
  const adopt = async (more: object) =>
    (await tickbook(["adopt"], { cwd, env: { ...env, ...more } }).exited).stdout;
  expect(await adopt({ TICKBOOK_ENVIRONMENT: "production" })).toBe(
    'The database now belongs to "production".',
  );

  const node = await product({ command: "dev", cwd, env });
  const page = async () => (await fetch(`${node.url}/queues`)).text();
  const said = async (result: string) =>
    expect.poll(jobOn(node, await enqueue(node, "say"))).toMatchObject({ result });
  expect(await node.api("GET", "health")).toMatchObject({
    status: 503,
    body: { problems: [expect.stringContaining("adopt")] },
  });
  expect(await page()).toMatch(/title="production".*This node is not working/s);
  expect(await adopt({})).toMatch(/belongs to "development". Nodes of "production" stop/);
  await said("ab");
  expect(await page()).toContain('title="development"');

  async function save(files: Record<string, string>, answer: RegExp) {
    const seen = node.output().length;
    writeFiles(cwd, files);
    await expect.poll(() => node.output().slice(seen)).toMatch(answer);
  }
  await save({ "first.ts": "export const first = ;" }, /The edit is not in force.*first.ts/);
  await said("ab");
  await save({ "first.ts": 'export const first = "c";' }, /Reloaded the config/);
  await save({ "third.cjs": 'exports.second = "d";' }, /Reloaded the config/);
  await said("cd");
  await save({ "second.mjs": 'export const second = "e";' }, /Reloaded the config/);
  const more =
    'concurrency: 2, middleware: [async (_, next) => (await next()) + "!"], schedules: [{ manual: true, job: "say" }]';
  await save({ "tickbook.config.ts": config(more) }, /Restart to apply the change of concurrency/);
  await said("ce!");
  expect((await node.api("GET", "recurring")).body.items).toMatchObject([{ name: "say", declared: true }]);
});
