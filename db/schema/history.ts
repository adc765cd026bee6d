import { bigint, boolean, index, integer, json, primaryKey, sql, text, uniqueIndex } from "../drizzle.ts";
import { entrySources, finalStates, skipReasons } from "../vocabulary.ts";
import { checks, instant, isOneOf, tickbook } from "./columns.ts";

/** Entries are added and deleted only under the schedule's row lock, which does the work of a foreign key at no cost. */
export const history = tickbook.table(
  "history",
  {
    scheduleId: bigint({ mode: "bigint" }).notNull(),
    seq: integer().notNull(),
    createdAt: instant().notNull(),
    scheduledFor: instant().notNull(),
    source: text({ enum: entrySources }).notNull(),

    skipReason: text({ enum: skipReasons }),
    lastScheduledFor: instant(),
    skippedCount: integer().notNull(),
    skippedCountExact: boolean().notNull(),
    foldedTiming: json(),
    /** The calendar that excluded it, or the schedule that it follows. */
    skippedFor: text(),
    /** The job that was live, or that it followed. A plain value: a foreign key would lock the running job. */
    blockedByJobId: bigint({ mode: "bigint" }),

    /** The sweep clears it. A foreign key would cost every tick a lookup and a lock, so readers join the job instead. */
    jobId: bigint({ mode: "bigint" }),
    /** Set when its Failed job is retried: the run counts as a failure until it completes. */
    hasFailed: boolean().notNull().default(false),
    // Stamped by the sweep that deletes the job.
    finalState: text({ enum: finalStates }),
    startedAt: instant(),
    finishedAt: instant(),
  },
  (table) => [
    primaryKey({ columns: [table.scheduleId, table.seq] }),
    uniqueIndex("history_once_a_tick")
      .on(table.scheduleId, table.scheduledFor, table.source)
      .where(sql`source <> 'manual'`),
    index("history_by_job")
      .on(table.jobId)
      .where(sql`job_id is not null`),
    ...checks("history", {
      source: isOneOf(table.source, entrySources),
      skip_reason: isOneOf(table.skipReason, skipReasons),
      final_state: isOneOf(table.finalState, finalStates),
      run_or_skip: sql`case when skip_reason is null then skipped_count = 0 else skipped_count > 0 and job_id is null end`,
    }),
  ],
);
