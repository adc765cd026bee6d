import { z } from "zod";
import { auditQuerySchema, taskQuerySchema } from "../../scheduler/system/requests.ts";
import { defineView, together } from "./view.ts";

export const queuesView = defineView(z.strictObject({}), async (tickbook) => {
  const { queues, nodes } = await together({
    queues: tickbook.queues.list(),
    nodes: tickbook.system.nodes(),
  });
  return queues.map((queue) => ({
    ...queue,
    nodeCount: nodes.filter((node) => node.alive && (node.queues?.includes(queue.name) ?? true)).length,
  }));
});

export const systemView = defineView(taskQuerySchema, (tickbook, query) =>
  together({
    health: tickbook.system.health(),
    nodes: tickbook.system.nodes(),
    tasks: tickbook.system.tasks({ ...query, pageSize: 25 }),
  }),
);

export const auditView = defineView(auditQuerySchema, (tickbook, query) => tickbook.audit.list(query));
