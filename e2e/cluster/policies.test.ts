import { expect, test } from "vitest";
import { createCluster, routes, type Cluster } from "./support/cluster.ts";
import { mostAtOnce } from "./support/journal.ts";

async function enqueue({ client }: Cluster, count: number, job: string, input?: string) {
  await client.jobs.enqueueMany(Array.from({ length: count }, () => ({ job, input })));
}

/** Waits until the type's jobs are in these states, those that a policy holds back counting as `waiting`. */
async function tallyReaches({ client }: Cluster, job: string, expected: Record<string, number>) {
  async function tally() {
    const counts: Record<string, number> = {};
    for (const { state, waitingFor } of (await client.jobs.list({ job })).items) {
      const key = waitingFor ? "waiting" : state;
      counts[key] = (counts[key] ?? 0) + 1;
    }
    return counts;
  }
  await expect.poll(tally).toEqual(expected);
}

async function checkSemaphore(cluster: Cluster) {
  const { site } = cluster;
  const job = "two-at-a-time";
  await enqueue(cluster, 24, job);
  await tallyReaches(cluster, job, { Processing: 2, waiting: 22 });
  await expect.poll(() => site.journal({ job })).toHaveLength(2);
  site.releaseAll(job);
  await tallyReaches(cluster, job, { Completed: 24 });
  expect(mostAtOnce(site.journal({ job }))).toBe(2);
}

async function checkRateLimit(cluster: Cluster) {
  const job = "four-in-two-seconds";
  await enqueue(cluster, 10, job);
  await tallyReaches(cluster, job, { Completed: 10 });
  const starts = cluster.site
    .journal({ job, event: "start" })
    .map(({ at }) => at)
    .sort((a, b) => a - b);
  const spansOfFive = starts.slice(4).map((at, index) => at - starts[index]!);
  expect(spansOfFive).toHaveLength(6);
  expect(Math.min(...spansOfFive)).toBeGreaterThanOrEqual(2000);
}

async function checkBreaker(cluster: Cluster) {
  const { site } = cluster;
  const job = "guarded";
  const starts = () => site.journal({ job, event: "start" });
  await enqueue(cluster, 2, job, "fails at once");
  await tallyReaches(cluster, job, { Failed: 2 });

  await enqueue(cluster, 3, job);
  await expect.poll(starts).toHaveLength(3);
  // These find the circuit half open, and two nodes idle.
  await enqueue(cluster, 3, job);
  await tallyReaches(cluster, job, { Failed: 2, Processing: 1, waiting: 5 });
  expect(starts()).toHaveLength(3);

  site.release(starts()[2]!);
  await expect.poll(starts).toHaveLength(4);
  await tallyReaches(cluster, job, { Failed: 3, Processing: 1, waiting: 4 });
  expect(starts()).toHaveLength(4);
  expect(starts()[3]!.at - site.journal({ job, event: "end" })[2]!.at).toBeGreaterThanOrEqual(1000);

  site.write({ "service-is-up": "" });
  site.releaseAll(job);
  await tallyReaches(cluster, job, { Failed: 3, Completed: 5 });
}

test.each(routes)(
  "a breaker, a semaphore and a rate limit hold across three nodes, connected %s",
  async (route) => {
    const cluster = await createCluster(route);
    // With one slot each, jobs that run together are on different nodes.
    await cluster.site.startMany(3, { config: { concurrency: 1 } });
    await checkBreaker(cluster);
    await checkSemaphore(cluster);
    await checkRateLimit(cluster);
  },
);
