// A contender's process: does one workload, sends the result and ends.
import { contenders, type ContenderName } from "../contenders/index.ts";
import { workloads, type Stage, type Workloads } from "./workloads.ts";

export interface Order {
  contender: ContenderName;
  databaseUrl: string;
  workload: keyof Workloads;
  parameters: unknown;
}

const { contender, databaseUrl, workload, parameters } = JSON.parse(process.argv[2]!) as Order;
const { load, tuned } = contenders[contender];
const { open } = await load();
const stage: Stage = {
  databaseUrl,
  open: (onStart = () => {}, keepJobsMs) => open({ databaseUrl, tuned, keepJobsMs, onStart }),
};

process.on("disconnect", () => process.exit(1));
const result = await workloads[workload](stage, parameters as never);
process.send!({ result }, () => process.exit(0));
