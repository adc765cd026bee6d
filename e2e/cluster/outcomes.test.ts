import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { createCluster, ownServer, routes } from "./support/cluster.ts";
import { terminate } from "./support/site.ts";

const cut = expect.stringMatching(/^x{1000,65536}… \[cut: 10,000,000 characters in all\]$/);

const outcomes = {
  "throws a string": { state: "Failed", error: { name: "NonError", message: "just text" } },
  "throws undefined": { state: "Failed", error: { name: "NonError", message: "undefined" } },
  "throws NUL": { state: "Failed", error: { message: "before\uFFFDafter" } },
  "throws a lone surrogate": { state: "Failed", error: { message: "before\uFFFDafter" } },
  "throws 10 MB": { state: "Failed", error: { message: cut } },
  "returns 10 MB": { state: "Completed", result: cut },
  "returns NUL and a BigInt": {
    state: "Completed",
    result: { text: "before\0after", big: String(2n ** 70n) },
  },
  "returns a cycle": { state: "Completed", result: { name: "loop", self: "[Circular]" } },
  "logs NUL and 10 MB": { state: "Completed" },
  "leaves a rejection": { state: "Completed" },
};
const fine = { state: "Completed", result: "fine" };

test("whatever a handler throws, returns or logs is stored, spoils no other job and leaves the node running", async () => {
  const { site, client, jobReaches } = await createCluster();
  const cases = Object.entries(outcomes).flatMap(([input, outcome]) => [
    { input, outcome },
    { input: "none", outcome: fine },
  ]);
  // They are all waiting when the node starts, so they share one claim and one batch of outcomes.
  const jobs = await client.jobs.enqueueMany(cases.map(({ input }) => ({ job: "mischief", input })));
  const node = await site.start({ config: { concurrency: cases.length } });
  for (const [index, { input, outcome }] of cases.entries()) {
    await jobReaches(jobs[index]!.jobId, { input, attempt: 1, ...outcome });
  }

  const logger = jobs[cases.findIndex(({ input }) => input.startsWith("logs"))]!;
  const [first, second] = await client.jobs.logs(logger.jobId);
  expect(first!.message).toBe("before\uFFFDafter");
  expect(second!.message.slice(-100)).toMatch(/^x+… \[cut: /);

  await node.printed(/nobody awaits this/);
  await jobReaches((await client.jobs.enqueue("mischief", "none")).jobId, fine);
  await terminate(node);
});

test.each(routes)("a result is kept through an outage longer than its lease, connected %s", async (route) => {
  const server = await ownServer();
  const { site, client, noted, jobReaches } = await createCluster(route, server.url);
  const node = await site.start({ config: { lease: "1s" } });
  const { jobId } = await client.jobs.enqueue("held");
  await noted({ jobId });

  await server.restart({
    crash: true,
    async whileDown() {
      site.releaseAll("held");
      await noted({ jobId, event: "end" });
      await sleep(1200);
    },
  });
  await jobReaches(jobId, { state: "Completed", attempt: 1, result: `${node.name} finished attempt 1` });
  expect(site.journal({ jobId, event: "start" })).toHaveLength(1);
  await jobReaches((await client.jobs.enqueue("quick")).jobId, { state: "Completed" });
});
