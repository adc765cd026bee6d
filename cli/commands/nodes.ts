import type { Command } from "commander";
import type { NodeInfo } from "../../scheduler/system/shapes.ts";
import type { Json } from "../../server/json.ts";
import { Client } from "../client/client.ts";
import { clientCommand, type ClientOptions } from "../client/command.ts";
import { printTable, type Cell } from "../output/table.ts";
import { printJson, remark, utc } from "../output/text.ts";

function stateCell({ alive, healthy }: Json<NodeInfo>): Cell {
  return alive && healthy ? "Alive" : { text: alive ? "Unhealthy" : "Silent", style: "red" };
}

async function list(options: ClientOptions): Promise<void> {
  const nodes = await new Client(options).get<NodeInfo[]>("nodes");
  if (options.json) return printJson(nodes);
  if (nodes.length === 0) return remark("No node has reported in, so nothing is being scheduled.");
  printTable(nodes, {
    Node: ({ id }) => id,
    App: ({ app }) => app ?? "—",
    State: stateCell,
    Running: ({ running, concurrency }) => `${running} of ${concurrency}`,
    Queues: ({ queues }) => queues?.join(", ") ?? "All",
    "Last seen (UTC)": ({ seenAt }) => utc(seenAt),
  });
  for (const { id, problems } of nodes) for (const problem of problems) remark(`${id}: ${problem}`);
}

export function nodesCommand(): Command {
  return clientCommand("nodes").description("list the nodes, and how each is doing").action(list);
}
