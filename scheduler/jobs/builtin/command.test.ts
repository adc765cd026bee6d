import { spawnSync } from "node:child_process";
import { inspect } from "node:util";
import { afterEach, expect, test, vi } from "vitest";
import { jobContext } from "../../../test/job-context.ts";
import { commandJob, type CommandJobOptions } from "./command.ts";

afterEach(() => void vi.unstubAllEnvs());

async function run(options: Omit<CommandJobOptions, "name">, context = jobContext()) {
  const outcome = await Promise.resolve(commandJob({ name: "test", ...options }).run(context)).catch(
    (e) => e,
  );
  return { outcome: outcome as Error, lines: context.lines };
}

/** A zombie has ended, though a container without an init may never reap it. */
function isRunning(pid: string) {
  return /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout.trim());
}

test("its output is the log", async () => {
  const { outcome, lines } = await run({
    command: "cat; pwd; printf 'no newline' >&2",
    stdin: "é\r\n",
    cwd: "/",
  });
  expect(outcome).toEqual({ exitCode: 0 });
  expect(lines.toSorted()).toEqual(["info /", "info é", "warn no newline"]);
});

test("a list of arguments meets no shell", async () => {
  expect((await run({ command: ["echo", "$HOME; *"] })).lines).toEqual(["info $HOME; *"]);
});

test("it inherits four variables, and is told of its job", async () => {
  vi.stubEnv("DATABASE_URL", "postgres://inherited").stubEnv("HOME", "/home/ada");
  vi.stubEnv("LANG", "C").stubEnv("LOGNAME", "ada");
  const { lines } = await run({ command: ["env"], env: { MODE: "fast", LANG: "C.UTF-8" } });
  expect(Object.fromEntries(lines.map((line) => line.slice("info ".length).split("=")))).toEqual({
    PATH: process.env.PATH,
    HOME: "/home/ada",
    LOGNAME: "ada",
    LANG: "C.UTF-8",
    MODE: "fast",
    TICKBOOK_JOB_ID: "7",
    TICKBOOK_ATTEMPT: "1",
    TICKBOOK_SCHEDULED_FOR: "2026-03-08T07:00:00.000Z",
  });
});

test.each<[Omit<CommandJobOptions, "name">, string]>([
  [{ command: "echo disk full >&2; exit 3" }, "The command exited with status 3: disk full"],
  [{ command: "exit 1", stdin: "unread ".repeat(100_000) }, "The command exited with status 1."],
  [{ command: "kill -9 $$" }, "The command was ended by SIGKILL."],
  [{ command: "true", cwd: "/no/such/place" }, "The command could not start: its cwd does not exist."],
  [{ command: "true", shell: "/no/such/shell" }, "The command could not start: its shell was not found."],
  [{ command: ["/no/such/program"] }, "The command could not start: its program was not found."],
])("failure %#", async (options, message) => {
  expect((await run(options)).outcome.message).toBe(message);
});

test("it succeeds without reading its input", async () => {
  expect((await run({ command: "true", stdin: "unread ".repeat(100_000) })).outcome).toEqual({ exitCode: 0 });
});

test("secrets that it prints are hidden, in the log and in the error", async () => {
  const { outcome, lines } = await run({
    command: `set -x; : --password hunter-one -H "Authorization: Bearer hunter-two"; echo $API_TOKEN $DB >&2; exit 1`,
    env: { API_TOKEN: "hunter-three", DB: "postgres://app:hunter-four@db/app" },
  });
  expect(lines).toContain("warn [hidden] postgres://app:[hidden]@db/app");
  expect(inspect({ outcome, lines })).not.toContain("hunter");
});

test("a shell that repeats the command line does not give it away", async () => {
  const { outcome, lines } = await run({ command: "mysqldump -phunter (", shell: "bash" });
  expect(lines.at(-1)).toContain("[hidden]");
  expect(inspect({ outcome, lines })).not.toContain("hunter");
});

test("an endless line is logged in pieces", async () => {
  const { lines } = await run({ command: "head -c 300000 /dev/zero | tr '\\0' x" });
  expect(lines.join("").replaceAll("info ", "")).toHaveLength(300_000);
  expect(Math.max(...lines.map((line) => line.length))).toBeLessThan(40_000);
});

test.each([
  ["children", "sleep 600 & echo $!; wait"],
  ["a child that ignores SIGTERM", `sh -c 'trap "" TERM; echo $$; exec sleep 600 >/dev/null 2>&1' & wait`],
])("an abort ends the whole process group: %s", async (_, command) => {
  const abort = new AbortController();
  const context = jobContext({ signal: abort.signal });
  const running = run({ command }, context);
  await expect.poll(() => context.lines).toHaveLength(1);
  const pid = context.lines[0]!.slice("info ".length);
  expect(isRunning(pid)).toBe(true);
  abort.abort(new Error("Timed out"));
  expect((await running).outcome.message).toBe("Timed out");
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test("the type carries its policies but not its command, and fails on a crash", () => {
  const type = commandJob({ name: "backup", command: "pg_dump", timeout: { after: "1s" } });
  expect(type).toMatchObject({ name: "backup", onCrash: "fail", timeout: { after: 1000 } });
  expect(inspect(type)).not.toContain("pg_dump");
});

test("bad options are refused at once", () => {
  expect(() => commandJob({ name: "x", command: " " })).toThrow(/command must/);
  expect(() => commandJob({ name: "x", command: "true", shel: "bash" } as never)).toThrow(
    /Did you mean "shell"/,
  );
});
