import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { join } from "node:path";
import getPort from "get-port";
import { expect, onTestFinished, test } from "vitest";
import type { CommandOptions } from "../support/command.ts";
import { jobsConfig } from "../support/jobs-config.ts";
import { postgresEnv, projectFolder, tickbook } from "../support/scoped.ts";

/** The one line that a start printed as it failed. */
async function refusalOf(args: string[], options: CommandOptions) {
  const { exitCode, stdout, stderr } = await tickbook(args, options).exited;
  expect({ exitCode, lines: stderr.split("\n") }).toEqual({ exitCode: 1, lines: [expect.any(String)] });
  expect(stdout).not.toContain("is running");
  return stderr;
}

const start = ["start", "--port", "0"];
const withConfig = (text: string) => projectFolder({ "tickbook.config.ts": text });

test("a busy port, before any database is made", async () => {
  const holder = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void holder.close());
  await once(holder, "listening");
  const { port } = holder.address() as AddressInfo;

  const cwd = projectFolder(jobsConfig);
  expect(await refusalOf(["start"], { cwd, env: { PORT: `${port}` } })).toContain(
    `Port ${port} on 127.0.0.1 is already in use`,
  );
  expect(existsSync(join(cwd, ".tickbook"))).toBe(false);
});

test.each([start, ["worker"], ["migrate"]])(
  "an unreachable database, without its password: %s",
  async (...args) => {
    const address = `127.0.0.1:${await getPort({ host: "127.0.0.1" })}`;
    const env = { DATABASE_URL: `postgres://app:hunter2@${address}/jobs` };
    const command = tickbook(args, { cwd: projectFolder(jobsConfig), env });
    const { exitCode, stderr } = await command.exited;
    expect(exitCode).toBe(1);
    expect(stderr).toMatch(new RegExp(`^tickbook: Cannot connect to PostgreSQL at ${address}/jobs.*$`));
    expect(command.output()).not.toContain("hunter2");
  },
);

test("a config that throws", async () => {
  const cwd = withConfig('throw new Error("No SMTP host");');
  expect(await refusalOf(start, { cwd })).toMatch(/tickbook\.config\.ts.*No SMTP host/);
});

test("a config with a misspelt option", async () => {
  const cwd = withConfig("export default { concurency: 5 };");
  expect(await refusalOf(start, { cwd })).toContain('Did you mean "concurrency"?');
});

test("a config that is not there", async () => {
  expect(await refusalOf([...start, "--config", "gone.ts"], { cwd: projectFolder() })).toContain("gone.ts");
});

test("a .env file in UTF-16, whose DATABASE_URL would go unseen", async () => {
  const cwd = projectFolder(jobsConfig);
  writeFileSync(join(cwd, ".env"), "\uFEFFDATABASE_URL=postgres://127.0.0.1/jobs\r\n", "utf16le");
  expect(await refusalOf(start, { cwd })).toBe(
    "tickbook: Cannot read .env: it is not UTF-8. Save it as UTF-8.",
  );
});

test("a port that is no number", async () => {
  expect(await refusalOf(["start", "--port", "80a"], { cwd: projectFolder() })).toContain(
    "A port is a whole number",
  );
});

test("--no-migrate on an empty database, until `migrate` has run", async () => {
  const options = { cwd: projectFolder(jobsConfig), env: await postgresEnv() };
  expect(await refusalOf(["worker", "--no-migrate"], options)).toContain("tickbook migrate");

  expect(await tickbook(["migrate"], options).exited).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("Applied 0000"),
  });
  const worker = tickbook(["worker", "--no-migrate"], options);
  await worker.printed(/is running/);
  expect((await worker.stop()).exitCode).toBe(0);
});
