import * as book from "./book.ts";
import * as calendars from "./calendars.ts";
import * as jobs from "./jobs.ts";
import type { Description } from "./operation.ts";
import * as queues from "./queues.ts";
import * as schedules from "./schedules.ts";
import * as system from "./system.ts";

/** Every REST operation, by its tag and its id. */
export const operations: Record<string, Record<string, Description>> = {
  schedules,
  book,
  calendars,
  jobs,
  queues,
  system,
};
