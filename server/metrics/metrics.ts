import { Registry } from "prom-client";
import type { Tickbook } from "../../scheduler/api.ts";
import { clusterMetrics } from "./cluster-metrics.ts";
import { nodeMetrics } from "./node-metrics.ts";

export interface Metrics {
  contentType: string;
  /** Prometheus's text format. */
  scrape(): Promise<string>;
}

/** Call it before `tickbook.start()`, which may already find collisions. */
export function createMetrics(tickbook: Tickbook): Metrics {
  const ofNode = nodeMetrics(tickbook.events);
  return {
    contentType: ofNode.contentType,
    scrape: async () => Registry.merge([ofNode, await clusterMetrics(tickbook)]).metrics(),
  };
}
