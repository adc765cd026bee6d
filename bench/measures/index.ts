import { dashboard } from "./dashboard.ts";
import { drain, latency, notify } from "./jobs.ts";
import { idle, register } from "./schedules.ts";
import { burst, distinct, history, huge, single } from "./ticks.ts";

export const measures = [
  burst,
  history,
  distinct,
  huge,
  single,
  drain,
  latency,
  notify,
  register,
  idle,
  dashboard,
];
