import { expect, test } from "vitest";
import { createCluster, routes } from "./support/cluster.ts";
import { terminate } from "./support/site.ts";

test.each(routes)("a cancel asked on one node stops the handler on another, connected %s", async (route) => {
  const { site, client, noted, jobReaches } = await createCluster(route);
  const node = await site.start();
  // This process becomes the second node.
  await client.start();
  const [cancelled, spared] = await client.jobs.enqueueMany([{ job: "held" }, { job: "held" }]);
  await Promise.all([noted(cancelled!), noted(spared!)]);

  await client.jobs.cancel(cancelled!.jobId, { actor: "ada" });
  await jobReaches(cancelled!.jobId, { state: "Deleted", deletedReason: "Cancelled by ada" });
  expect(site.journal({ ...cancelled, node: node.name }).map(({ event }) => event)).toEqual([
    "start",
    "abort",
    "end",
  ]);
  expect(site.journal(spared)).toMatchObject([{ event: "start" }]);
});

test("on SIGTERM a node claims nothing more, and lets its running job finish", async () => {
  const { site, client, noted } = await createCluster();
  const node = await site.start({ config: { shutdownGrace: "10m" } });
  const running = await client.jobs.enqueue("held");
  await noted(running);

  const stopped = terminate(node);
  await node.printed(/Waiting for 1 running job/);
  const later = await client.jobs.enqueue("quick");
  await expect.poll(() => client.system.nodes()).toEqual([]);
  site.releaseAll("held");
  await stopped;
  expect(await client.jobs.get(running.jobId)).toMatchObject({ state: "Completed", attempt: 1 });
  expect(await client.jobs.get(later.jobId)).toMatchObject({ state: "Enqueued", attempt: 0 });
});

test("jobs that outlast the grace are aborted and handed back, or failed where they must not run twice", async () => {
  const { site, client, noted, jobReaches } = await createCluster();
  // With this lease, only a hand-back can free the jobs in time.
  const leaver = await site.start({ config: { shutdownGrace: 100, lease: "1h" } });
  const again = await client.jobs.enqueue("held");
  const once = await client.jobs.enqueue("held-once");
  await Promise.all([noted(again), noted(once)]);
  const heir = await site.start();

  await terminate(leaver);
  expect(site.journal({ event: "abort", node: leaver.name })).toHaveLength(2);
  expect(await client.jobs.get(once.jobId)).toMatchObject({
    state: "Failed",
    error: { name: "ShutdownError" },
  });
  expect(site.journal({ event: "failed" })).toMatchObject([once]);

  site.releaseAll("held");
  // The type allows one attempt, so the hand-back has used up none.
  await jobReaches(again.jobId, { state: "Completed", result: `${heir.name} finished attempt 2` });
  expect(await client.jobs.attempts(again.jobId)).toMatchObject([
    { outcome: "interrupted" },
    { outcome: "completed" },
  ]);
});
