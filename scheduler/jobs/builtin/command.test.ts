import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { userInfo } from "node:os";
import { inspect } from "node:util";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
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

test("okExitCodes are successes, and with failOnOutput any output is a failure", async () => {
  expect((await run({ command: "exit 1", okExitCodes: [0, 1] })).outcome).toEqual({ exitCode: 1 });
  expect((await run({ command: "exit 2", okExitCodes: [0, 1] })).outcome.message).toMatch(/status 2/);
  expect((await run({ command: "true", failOnOutput: true })).outcome).toEqual({ exitCode: 0 });
  expect((await run({ command: "echo disk full", failOnOutput: true })).outcome.message).toMatch(/disk full/);
});

test("a list of arguments meets no shell", async () => {
  expect((await run({ command: ["echo", "$HOME; *"] })).lines).toEqual(["info $HOME; *"]);
});

test("its streams can be opened by name", async () => {
  const { outcome, lines } = await run({
    command: "echo one > /dev/stdout; sleep 0.05; cat /dev/stdin | tee /dev/stderr; echo three >> /dev/fd/1",
    stdin: "two\n",
  });
  expect(outcome).toEqual({ exitCode: 0 });
  expect(lines.toSorted()).toEqual(["info one", "info three", "info two", "warn two"]);
  expect((await run({ command: ["tee", "/dev/stderr"], stdin: "x" })).lines.toSorted()).toEqual([
    "info x",
    "warn x",
  ]);
});

test("it runs where there are no pipes to be had but Node's own", async () => {
  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("darwin");
  onTestFinished(() => platform.mockRestore());
  const { outcome, lines } = await run({ command: "test -S /dev/fd/1 && cat; exit 2", stdin: "one" });
  expect({ outcome, lines }).toMatchObject({ outcome: { exitCode: 2 }, lines: ["info one"] });
});

test("it leaves no descriptor open, whether or not it starts", async () => {
  await run({ command: "true" });
  const before = readdirSync("/dev/fd").length;
  await run({ command: "true", stdin: "unread ".repeat(100_000) });
  await run({ command: ["/no/such/program"] });
  await run({ command: "true", cwd: "/dev/null" });
  await run({ command: "true" }, jobContext({ signal: AbortSignal.abort() }));
  await expect.poll(() => readdirSync("/dev/fd").length).toBeLessThanOrEqual(before);
});

test("it is told its user where the node is not", async () => {
  vi.stubEnv("USER", undefined).stubEnv("LOGNAME", undefined).stubEnv("HOME", undefined);
  const { username, homedir } = userInfo();
  const { lines } = await run({ command: ["printenv", "USER", "LOGNAME", "HOME"] });
  expect(lines).toEqual([`info ${username}`, `info ${username}`, `info ${homedir}`]);
});

test.each([
  ["Asia/Tokyo", {}, ["info +0900"]],
  ["asia/tokyo", {}, ["info +0900"]],
  ["Asia/Tokyo", { TZ: "Asia/Kolkata" }, ["info +0530"]],
  ["Mars/Olympus", {}, [expect.stringMatching(/^warn .*Mars\/Olympus.*Install tzdata/), "info +0000"]],
])("in a schedule of %s, with the variables %j, it keeps the right time", async (timeZone, env, lines) => {
  expect((await run({ command: "date +%z", env }, Object.assign(jobContext(), { timeZone }))).lines).toEqual(
    lines,
  );
});

test("it inherits five variables, and is told of its job", async () => {
  vi.stubEnv("DATABASE_URL", "postgres://inherited")
    .stubEnv("HOME", "/home/ada")
    .stubEnv("SHELL", "/bin/fish");
  vi.stubEnv("LANG", "C").stubEnv("LOGNAME", "ada").stubEnv("USER", "ada");
  const { lines } = await run({ command: ["env"], env: { MODE: "fast", LANG: "C.UTF-8" } });
  expect(Object.fromEntries(lines.map((line) => line.slice("info ".length).split("=")))).toEqual({
    PATH: process.env.PATH,
    HOME: "/home/ada",
    USER: "ada",
    LOGNAME: "ada",
    SHELL: "/bin/sh",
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
  [{ command: "seq 1 40000; echo FATAL; exit 1" }, "The command exited with status 1: FATAL"],
  [{ command: "echo UserWarning: old >&2; echo FATAL; exit 1" }, "The command exited with status 1: FATAL"],
  [{ command: "echo 0 failed; echo disk full >&2; exit 1" }, "The command exited with status 1: disk full"],
  [{ command: "echo Copying; exit 1" }, "The command exited with status 1."],
  [{ command: "printf '\\033[31mno\\033[0m\\n' >&2; exit 1" }, "The command exited with status 1: no"],
  [
    { command: "{ seq 1000 | tr '\\n' '\\r'; echo disk full; } >&2; exit 1" },
    "The command exited with status 1: disk full",
  ],
  [
    {
      command: [
        process.execPath,
        "-e",
        "throw Object.assign(new TypeError('No rows\\nat all'), { code: 7 })",
      ],
    },
    "The command exited with status 1: TypeError: No rows",
  ],
  [{ command: "echo out of memory >&2; kill -9 $$" }, "The command was ended by SIGKILL: out of memory"],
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

test("what it had written of a line is logged when it is aborted", async () => {
  const abort = new AbortController();
  const context = jobContext({ signal: abort.signal });
  const running = run({ command: "printf 'Dumping…'; echo begun >&2; exec sleep 600" }, context);
  await expect.poll(() => context.lines).toEqual(["warn begun"]);
  abort.abort();
  expect((await running).lines).toEqual(["warn begun", "info Dumping…"]);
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
