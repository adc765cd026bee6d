import { bigint, boolean, check, index, integer, json, primaryKey, sql, text } from "../drizzle.ts";
import { attemptOutcomes, finalStates, logLevels } from "../vocabulary.ts";
import { checks, instant, isOneOf, tickbook } from "./columns.ts";

export const jobs = tickbook.table(
  "jobs",
  {
    id: bigint({ mode: "bigint" }).primaryKey().generatedByDefaultAsIdentity(),
    job: text().notNull(),
    queue: text().notNull(),
    input: json(),
    /** The app whose retention governs it, empty for a config that names none. Null where that is not known. */
    app: text(),
    scheduleName: text(),
    /** A backfill's job is in the way of no tick. */
    backfillId: bigint({ mode: "bigint" }),
    scheduledFor: instant().notNull(),
    createdAt: instant().notNull(),
    /** When an operator last gave it a fresh start. */
    retriedAt: instant(),

    /** Scheduled is not stored: it is Enqueued with `run_at` still to come. */
    state: text().notNull().default("Enqueued"),
    runAt: instant().notNull(),
    /** The key of the gate at which it is parked. */
    waitingFor: text(),
    cancelledBy: text(),
    deletedReason: text(),
    failures: integer().notNull().default(0),
    crashes: integer().notNull().default(0),

    /** The fence. It rises with every claim, where `attempt` steps back for a claim that never started. */
    claim: integer().notNull().default(0),
    /** A claim whose handler is not known to have begun: it waits for a slot or a gate. A crash is not held against it. */
    waitingClaim: integer(),
    leaseUntil: instant(),
    failOnCrash: boolean().notNull().default(false),

    // The current attempt.
    attempt: integer().notNull().default(0),
    node: text(),
    startedAt: instant(),
    finishedAt: instant(),
    error: json(),
    result: json(),
  },
  // All are partial, so that each step of a job's life writes to few of them.
  (table) => [
    index("jobs_ready")
      .on(table.queue, table.job, table.runAt, table.id)
      .where(sql`state = 'Enqueued' and waiting_for is null`),
    index("jobs_parked")
      .on(table.waitingFor, table.runAt, table.id)
      .where(sql`waiting_for is not null`),
    index("jobs_leased")
      .on(table.leaseUntil)
      .where(sql`state = 'Processing'`),
    index("jobs_expiring")
      .on(table.app, table.finishedAt, table.id)
      .where(sql`state in ('Completed', 'Deleted')`),
    index("jobs_unsuccessful")
      .on(table.state, table.id)
      .where(sql`state in ('Failed', 'Deleted')`),
    index("jobs_unsuccessful_by_tick")
      .on(table.scheduledFor)
      .where(sql`state in ('Failed', 'Deleted') and schedule_name is not null`),
    index("jobs_live_by_schedule")
      .on(table.scheduleName)
      .where(sql`schedule_name is not null and finished_at is null`),
    index("jobs_finished_by_schedule")
      .on(table.scheduleName)
      .where(sql`schedule_name is not null and finished_at is not null`),
    ...checks("jobs", {
      state: isOneOf(table.state, ["Enqueued", "Processing", ...finalStates]),
      finished_when_final: sql`(finished_at is not null) = (${isOneOf(table.state, finalStates)})`,
      leased_when_processing: sql`(lease_until is not null) = (state = 'Processing')`,
      only_enqueued_is_parked: sql`waiting_for is null or state = 'Enqueued'`,
    }),
  ],
);

/** Attempts after which the job went on. The one that ends it stays on the job's row. */
export const attempts = tickbook.table(
  "attempts",
  {
    jobId: bigint({ mode: "bigint" })
      .notNull()
      .references(() => jobs.id, { onDelete: "cascade" }),
    attempt: integer().notNull(),
    outcome: text({ enum: attemptOutcomes }).notNull(),
    node: text().notNull(),
    startedAt: instant().notNull(),
    finishedAt: instant().notNull(),
    error: json(),
    result: json(),
    /** Its outcome came after its lease had lapsed, and would have been the job's last. */
    endsJob: boolean().notNull().default(false),
  },
  (table) => [
    primaryKey({ columns: [table.jobId, table.attempt] }),
    check("attempts_outcome", isOneOf(table.outcome, attemptOutcomes)),
  ],
);

export const logLines = tickbook.table(
  "log_lines",
  {
    jobId: bigint({ mode: "bigint" })
      .notNull()
      .references(() => jobs.id, { onDelete: "cascade" }),
    attempt: integer().notNull(),
    line: integer().notNull(),
    at: instant().notNull(),
    level: text({ enum: logLevels }).notNull(),
    message: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.jobId, table.attempt, table.line] })],
);
