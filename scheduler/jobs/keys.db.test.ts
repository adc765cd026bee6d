import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { onBothDatabases } from "../../test/engine.ts";
import { defineJob, PermanentError } from "../index.ts";

const invoice = defineJob({
  name: "invoice",
  run({ input }) {
    if (input === "broken") throw new PermanentError("No currency");
  },
});

onBothDatabases((cluster) => {
  test("a key holds while its job is live, and for keyFor even after that job is swept", async () => {
    const { start, advance, now, database } = await cluster();
    const { jobs } = await start({ jobs: [invoice], retention: { jobs: "1m" } });
    const first = await jobs.enqueue(invoice, 1, { key: "a", runAt: new Date(+now() + 1000) });
    const held = await jobs.enqueue(invoice, 1, { key: "b", keyFor: "1h" });
    expect(
      await jobs.enqueueMany([
        { job: invoice, key: "a" },
        { job: invoice },
        { job: "other", key: "a" },
        { job: invoice, key: "c", input: "first" },
        { job: invoice, key: "c", input: "second" },
      ]),
    ).toEqual([
      { ...first, created: false },
      { jobId: "4" },
      { jobId: "5", created: true },
      { jobId: "6", created: true },
      { jobId: "6", created: false },
    ]);
    expect(await jobs.get("6")).toMatchObject({ key: "c", input: "first" });
    expect(await jobs.cancelMany({ filter: { key: "a", job: "other" } })).toMatchObject({ affected: 1 });
    await expect(jobs.cancelMany({ filter: { key: undefined } })).rejects.toThrow("filter.key is undefined");
    await expect(jobs.enqueue(invoice, 1, { keyFor: "1h" })).rejects.toThrow("keyFor needs a key");

    await advance("2s");
    expect(await jobs.enqueue(invoice, 1, { key: "a" })).toMatchObject({ created: true });
    await advance("30m");
    expect(await jobs.get(held.jobId)).toBeNull();
    expect(await jobs.enqueue(invoice, 1, { key: "b" })).toEqual({ ...held, created: false });
    await advance("31m");
    expect(await database.query(sql`select key from tickbook.job_keys`)).toEqual([]);
    expect(await jobs.enqueue(invoice, 1, { key: "b" })).toMatchObject({ created: true });
  });

  test("a retry takes its key back, and is refused while another job holds it", async () => {
    const { start, advance, now } = await cluster();
    const { jobs, queues } = await start({ jobs: [invoice] });
    const failed = await jobs.enqueue(invoice, "broken", { key: "a" });
    await advance(0);
    const other = await jobs.enqueue(invoice, 1, { key: "a", runAt: new Date(+now() + 1000) });
    await expect(jobs.retry(failed.jobId)).rejects.toThrow("another job holds its key");
    await jobs.cancel(other.jobId);
    await queues.pause("default");
    expect(await jobs.retryMany({ filter: { key: "a" } })).toEqual({ affected: 1, unchanged: 1 });
    expect(await jobs.enqueue(invoice, 1, { key: "a" })).toEqual({ ...other, created: false });
  });
});
