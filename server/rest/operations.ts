import * as book from "./book.ts";
import * as calendars from "./calendars.ts";
import * as jobs from "./jobs.ts";
import type { Description } from "./operation.ts";
import * as pings from "./pings.ts";
import * as queues from "./queues.ts";
import * as schedules from "./schedules.ts";
import * as selections from "./selections.ts";
import * as system from "./system.ts";

/** Every REST operation, by its tag and its id. */
export const operations: Record<string, Record<string, Description>> = {
  schedules: { ...schedules, ...selections },
  pings,
  book,
  calendars,
  jobs,
  queues,
  system,
};
