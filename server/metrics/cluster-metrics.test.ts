import { expect, test } from "vitest";
import type { Tickbook } from "../../scheduler/api.ts";
import { clusterMetrics } from "./cluster-metrics.ts";

function refusingReads(ok: boolean): Tickbook {
  const refuse = () => Promise.reject(new Error("The disk is full"));
  return {
    system: { health: async () => ({ ok, database: "ok" }), incidentCounts: refuse },
    schedules: { counts: refuse, vitals: refuse },
    queues: { list: refuse },
  } as unknown as Tickbook;
}

test("where reads fail, a scrape says that the node is unhealthy or else fails", async () => {
  const registry = await clusterMetrics(refusingReads(false));
  expect(await registry.metrics()).toMatch(/^tickbook_healthy 0$/m);
  await expect(clusterMetrics(refusingReads(true))).rejects.toThrow("The disk is full");
});
