import { expect, test, vi } from "vitest";
import { z } from "zod";
import { onBothDatabases } from "../../../test/engine.ts";
import { defineJob, type JobType } from "../../index.ts";
import { attemptSchema, jobSchema } from "../shapes.ts";

const noop = defineJob({ name: "noop", run() {} });
const at = (time: string) => new Date(`2026-01-05T${time}Z`);

function cycle() {
  const value: Record<string, unknown> = { big: 2n ** 70n };
  value.self = value;
  return value;
}

onBothDatabases((createCluster) => {
  test("a job gets its schema's output, and keeps its times, result and log, readable while it runs", async () => {
    const { start, advance, sleep } = await createCluster();
    const job = defineJob({
      name: "count",
      input: z.object({ text: z.string().transform((text) => text.length) }),
      async run({ input, log }) {
        log.info("counting %d", input.text, { deep: true });
        await sleep("3s");
        log.warn("done");
        return { length: input.text };
      },
    });
    const node = await start({ jobs: [job] });
    const { jobId } = await node.jobs.enqueue(job, { text: "x".repeat(5000) }, { runAt: at("00:00:10") });
    expect(await node.jobs.get(jobId)).toMatchObject({
      state: "Scheduled",
      attempt: 0,
      scheduledFor: at("00:00:10"),
    });
    await advance("11s");
    expect(await node.jobs.logs(jobId)).toEqual([
      { attempt: 1, line: 1, at: at("00:00:10"), level: "info", message: "counting 5000 { deep: true }" },
    ]);
    expect(await node.jobs.attempts(jobId)).toMatchObject([{ outcome: "running", finishedAt: null }]);

    await advance("2s");
    const stored = await node.jobs.get(jobId);
    expect(stored).toMatchObject({
      state: "Completed",
      attempt: 1,
      result: { length: 5000 },
      startedAt: at("00:00:10"),
      finishedAt: at("00:00:13"),
    });
    expect(jobSchema.parse(stored)).toStrictEqual(stored);
    expect(await node.jobs.logs(jobId, { after: 1 })).toMatchObject([{ level: "warn", message: "done" }]);
  });

  test("an input that misfits at run time fails the job without retries", async () => {
    const { start, client, advance } = await createCluster();
    const run = vi.fn();
    const node = await start({
      jobs: [defineJob({ name: "strict", input: z.number(), retry: { attempts: 5 }, run })],
    });
    await expect(node.jobs.enqueue("strict", "text")).rejects.toMatchObject({ code: "invalid_input" });
    const { jobId } = await client().jobs.enqueue("strict", "text");
    await advance("15s");
    expect(await node.jobs.get(jobId)).toMatchObject({
      state: "Failed",
      attempt: 1,
      error: { message: expect.stringContaining("expected number") },
    });
    expect(run).not.toHaveBeenCalled();
  });

  test("whatever handlers throw, return or log is stored, and spoils no other job of the batch", async () => {
    const { start, advance, complaints } = await createCluster();
    const huge = "é".repeat(10_000_000);
    const hostile = new Proxy(
      {},
      {
        get: (_target, key) => (key === "then" ? undefined : expect.unreachable()),
        ownKeys: () => expect.unreachable(),
      },
    );
    const handlers: Record<string, JobType["run"]> = {
      undefined: () => Promise.reject(undefined),
      text: () => Promise.reject("a\0b\ud800"),
      caused: () => Promise.reject(new TypeError("outer", { cause: new Error("inner") })),
      huge: () => Promise.reject(new Error(huge)),
      cycle,
      odd: () => "\0\udc00",
      hugeResult: () => ({ huge }),
      hostile: () => hostile,
      chatty: ({ log }) => [log.info("\0", cycle()), log.info(huge), log.info("last")].length,
      fine: () => "123",
    };
    const node = await start({ jobs: Object.entries(handlers).map(([name, run]) => ({ name, run })) });
    await node.jobs.enqueueMany(Object.keys(handlers).map((job) => ({ job })));
    await advance(0);

    const jobs = Object.fromEntries((await node.jobs.list()).items.map((job) => [job.job, job]));
    expect(jobs).toMatchObject({
      undefined: { state: "Failed", error: { message: "undefined" } },
      text: { error: { message: "a\uFFFDb\uFFFD" } },
      caused: {
        error: {
          name: "TypeError",
          stack: expect.stringContaining("worker.db.test.ts"),
          cause: { message: "inner" },
        },
      },
      huge: {
        error: {
          message: expect.stringMatching(/\[cut: 10,000,000 characters/),
          stack: expect.stringContaining("worker.db.test.ts"),
        },
      },
      cycle: {
        state: "Completed",
        result: { big: "1180591620717411303424", self: expect.stringContaining("Circular") },
      },
      odd: { result: "\0\udc00" },
      hugeResult: { result: expect.stringMatching(/^{"huge":"é+… \[cut/) },
      hostile: { state: "Completed" },
      fine: { result: "123" },
    });
    expect(Buffer.byteLength(JSON.stringify(jobs.huge?.error))).toBeLessThanOrEqual(32 * 1024);
    const log = (await node.jobs.logs(jobs.chatty!.id)).map(({ message }) => message);
    expect(log).toEqual([
      expect.stringMatching(/^\uFFFD .*Circular/),
      expect.stringContaining("[cut"),
      expect.stringMatching(/^…é+$/),
      "last",
    ]);
    expect(Buffer.byteLength(log.join(""))).toBeLessThanOrEqual(1024 * 1024);
    expect(complaints).toEqual([]);
  });

  test("a worker takes only its queues and its types, in order, and no more than its concurrency", async () => {
    const { start, advance, sleep } = await createCluster();
    const started: unknown[] = [];
    const job = defineJob({
      name: "slow",
      queue: "mine",
      run: ({ input }) => (started.push(input), sleep("1s")),
    });
    const node = await start({ jobs: [job], queues: ["mine"], concurrency: 2 });
    await node.jobs.enqueueMany([
      { job: "foreign", queue: "mine" },
      { job, input: "elsewhere", queue: "other" },
      ...[1, 2, 3].map((input) => ({ job, input })),
    ]);
    await advance(0);
    expect(started).toEqual([1, 2]);
    await advance("1m");
    expect(started).toEqual([1, 2, 3]);
    expect(await node.queues.list()).toMatchObject([
      { name: "mine", depth: 1, oldestWaitMs: 60_000, paused: false },
      { name: "other", depth: 1 },
    ]);
  });

  test("queues take turns, so that a backlog in one holds up no other", async () => {
    const { start, advance, sleep } = await createCluster();
    const started: unknown[] = [];
    const job = defineJob({ name: "slow", run: ({ input }) => (started.push(input), sleep("1s")) });
    const node = await start({ jobs: [job], concurrency: 1 });
    await node.jobs.enqueueMany(["a", "a", "a", "b", "b"].map((queue) => ({ job, input: queue, queue })));
    await advance("5s");
    expect(started.join("")).toBe("ababa");
  });

  test("jobs claimed ahead are handed back, with no attempt spent, when their type turns slow", async () => {
    const { start, advance, sleep } = await createCluster();
    const job = defineJob({ name: "job", run: ({ input, signal }) => input && sleep("1m", signal) });
    const node = await start({ jobs: [job], concurrency: 1 });
    await node.jobs.enqueue(job, false);
    await advance(0);
    await node.jobs.enqueueMany([1, 2, 3].map(() => ({ job, input: true })));
    await advance(0);
    expect((await node.jobs.counts()).states.Processing).toBe(3);
    await advance("1s");
    expect((await node.jobs.list({ state: "Enqueued" })).items).toMatchObject([
      { attempt: 0, startedAt: null },
      { attempt: 0 },
    ]);
  });

  test("a pause with an end lifts itself, and keeps its note until then", async () => {
    const { start, advance } = await createCluster();
    const job = defineJob({ name: "noop", run() {} });
    const { queues, jobs } = await start({ jobs: [job] });
    await queues.pause("default", { note: "Migrating", until: "2026-01-05T00:02:00Z" });
    const { jobId } = await jobs.enqueue(job);
    await advance("119s");
    expect(await queues.list()).toMatchObject([{ depth: 1, paused: true, pausedNote: "Migrating" }]);
    await advance("2s");
    expect(await jobs.get(jobId)).toMatchObject({ state: "Completed" });
    expect((await queues.list()).filter(({ paused }) => paused)).toEqual([]);
  });

  test("a paused queue is not claimed from, until it is resumed", async () => {
    const { start, advance } = await createCluster();
    const node = await start({ jobs: [noop] });
    await node.queues.pause("default", { actor: "ada" });
    await node.queues.pause("default", { actor: "bob" });
    const { jobId } = await node.jobs.enqueue(noop);
    await advance("1m");
    expect(await node.queues.list()).toMatchObject([{ depth: 1, paused: true, pausedBy: "ada" }]);
    await node.queues.resume("default");
    await advance(0);
    expect((await node.jobs.get(jobId))?.state).toBe("Completed");
    expect((await node.audit.list({ target: "default" })).items.map(({ action }) => action)).toEqual([
      "resume",
      "pause",
    ]);
  });

  test("cancel deletes a waiting job at once, and a running one when it stops", async () => {
    const { start, advance, sleep } = await createCluster();
    const job = defineJob({
      name: "slow",
      retry: { attempts: 3 },
      run: ({ signal }) => sleep("1h", signal).finally(() => sleep("20s")),
    });
    const node = await start({ jobs: [job], concurrency: 1 });
    const [running, waiting] = (await node.jobs.enqueueMany([{ job }, { job }])).map(
      ({ jobId }) => jobId,
    ) as [string, string];
    await advance(0);
    expect(await node.jobs.cancel(waiting, { actor: "ada" })).toMatchObject({
      state: "Deleted",
      deletedReason: "Cancelled by ada",
      attempt: 0,
    });
    await node.jobs.cancel(running, { actor: "bob" });
    await advance("19s");
    expect(await node.jobs.cancel(running)).toMatchObject({ state: "Processing", cancelRequested: true });
    await advance("1s");
    expect(await node.jobs.get(running)).toMatchObject({
      state: "Deleted",
      deletedReason: "Cancelled by bob",
    });
    expect(await node.jobs.attempts(running)).toMatchObject([{ attempt: 1, outcome: "cancelled" }]);
    await expect(node.jobs.cancel(running)).rejects.toMatchObject({ code: "conflict" });
    for (const id of ["999", "abc", "1e3", "9".repeat(30)]) {
      await expect(node.jobs.cancel(id)).rejects.toMatchObject({ code: "not_found" });
      expect(await node.jobs.get(id)).toBeNull();
    }
  });

  test("an operator's retry gives fresh retries, and attempt numbers go on", async () => {
    const { start, advance } = await createCluster();
    const job = defineJob({
      name: "job",
      retry: { attempts: 2, delays: [0] },
      run: ({ attempt }) => attempt === 4 || Promise.reject(new Error(`no ${attempt}`)),
    });
    const node = await start({ jobs: [job] });
    const { jobId } = await node.jobs.enqueue(job);
    await advance(0);
    expect(await node.jobs.retryMany({ filter: { state: "Failed" } })).toEqual({ affected: 1, unchanged: 0 });
    await advance(0);
    const attempts = await node.jobs.attempts(jobId);
    expect(attempts.map(({ attempt, error, result }) => [attempt, error?.message ?? result])).toEqual([
      [1, "no 1"],
      [2, "no 2"],
      [3, "no 3"],
      [4, true],
    ]);
    expect(attemptSchema.array().parse(attempts)).toStrictEqual(attempts);
    expect((await node.jobs.get(jobId))?.error).toBeNull();
    await expect(node.jobs.retry(jobId)).rejects.toMatchObject({ code: "conflict" });
  });

  test.each([
    ["retry", ["crashed", "crashed", "crashed", "crashed"]],
    ["fail", ["crashed"]],
  ] as const)("a job whose node dies each time comes to an end (onCrash: %s)", async (onCrash, outcomes) => {
    const { start, advance, sleep, client } = await createCluster();
    const onFailed = vi.fn();
    const job = defineJob({ name: "killer", onCrash, onFailed, run: ({ signal }) => sleep("1h", signal) });
    const { jobId } = await client().jobs.enqueue(job, { a: 1 });
    for (let life = 0; life < 5; life++) {
      await (await start({ jobs: [job] })).crash();
      await advance("31s");
    }
    const { jobs, system } = client();
    expect(await jobs.get(jobId)).toMatchObject({ state: "Failed", error: { name: "CrashError" } });
    expect((await jobs.attempts(jobId)).map(({ outcome }) => outcome)).toEqual(outcomes);
    expect(onFailed.mock.calls).toMatchObject([[{ jobId, input: { a: 1 }, error: { name: "CrashError" } }]]);
    expect((await system.tasks({ task: "rescue" })).totalCount).toBe(outcomes.length);
  });

  test("shutdown hands a job back without using its retries, or fails it under onCrash: fail", async () => {
    const { start, advance, sleep } = await createCluster();
    const run: JobType["run"] = ({ attempt, signal }) => attempt > 1 || sleep("1h", signal);
    const jobs = [defineJob({ name: "again", run }), defineJob({ name: "once", onCrash: "fail", run })];
    const first = await start({ jobs });
    await first.jobs.enqueueMany(jobs.map((job) => ({ job })));
    await advance(0);
    await Promise.all([first.stop(), first.stop()]);
    const second = await start({ jobs });
    expect((await second.jobs.list()).items).toMatchObject([
      { job: "once", state: "Failed", error: { name: "ShutdownError" } },
      { job: "again", state: "Completed", attempt: 2 },
    ]);
    expect(await second.system.nodes()).toHaveLength(1);
  });
});
