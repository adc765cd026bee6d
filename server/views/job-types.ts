import type { Tickbook } from "../../scheduler/api.ts";
import type { JobTypeSummary } from "../../scheduler/jobs/shapes.ts";
import type { NodeInfo } from "../../scheduler/system/shapes.ts";

/** Those of this process and of every live node, since the dashboard may run where the jobs do not. */
export function jobTypeNames(tickbook: Tickbook, nodes: NodeInfo[]): string[] {
  const here = tickbook.jobs.types().map((type) => type.name);
  const elsewhere = nodes.flatMap((node) => (node.alive ? node.jobTypes : []));
  return [...new Set([...here, ...elsewhere])].sort();
}

export function policiesOf(tickbook: Tickbook, job: string): JobTypeSummary["policies"] {
  return tickbook.jobs.types().find((type) => type.name === job)?.policies ?? [];
}
