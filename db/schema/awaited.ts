import { bigint, boolean, index, sql, text } from "../drizzle.ts";
import { instant, tickbook } from "./columns.ts";

/** Ticks whose outcome a schedule has yet to act on. They are written with the entries that they copy. */
export const awaitedTicks = tickbook.table(
  "awaited_ticks",
  {
    id: bigint({ mode: "bigint" }).primaryKey().generatedAlwaysAsIdentity(),
    /** The schedule that waits. */
    scheduleId: bigint({ mode: "bigint" }).notNull(),
    /** The schedule that it follows. Null for a run of its own, which counts towards `disableAfterFailures`. */
    upstream: text(),
    scheduledFor: instant().notNull(),
    lastScheduledFor: instant(),
    foldedTiming: text(),
    /** Null for a skip. */
    jobId: bigint({ mode: "bigint" }),
    /** For a replay or a retry. The tick has been acted on once, so now only a completion matters. */
    isRerun: boolean().notNull(),
    /** Its job did not complete. It is kept, for as long as the job is, in case that is retried. */
    isDormant: boolean().notNull().default(false),
  },
  (table) => [
    index("awaited_ticks_by_schedule").on(table.scheduleId, table.isRerun, table.id),
    index("awaited_ticks_open")
      .on(table.id)
      .where(sql`not is_dormant`),
    index("awaited_ticks_by_job").on(table.jobId),
  ],
);
