import { bigint, boolean, index, integer, primaryKey, sql, text } from "../drizzle.ts";
import { backfillChoices } from "../vocabulary.ts";
import { instant, tickbook } from "./columns.ts";
import { schedules } from "./schedules.ts";

export const backfills = tickbook.table(
  "backfills",
  {
    id: bigint({ mode: "bigint" }).primaryKey().generatedAlwaysAsIdentity(),
    scheduleId: bigint({ mode: "bigint" })
      .notNull()
      .references(() => schedules.id, { onDelete: "cascade" }),
    rangeStart: instant().notNull(),
    /** Not included. */
    rangeEnd: instant().notNull(),
    choice: text({ enum: backfillChoices }).notNull(),
    concurrency: integer().notNull(),
    /** Null where `catchUp: "all"` began it. */
    createdBy: text(),
    createdAt: instant().notNull(),
    /** It was begun on a disabled schedule, and so does not wait for that to be enabled. */
    ignoresDisable: boolean().notNull().default(false),

    /** Where the ticks that have yet to be listed start. A pass leaves the listing to others. */
    unlistedFrom: instant(),
    tickCount: integer().notNull().default(0),
    /** Ticks that no longer needed a run when their turn came. */
    passedOver: integer().notNull().default(0),
    cancelledBy: text(),
    finishedAt: instant(),
  },
  (table) => [
    index("backfills_by_schedule").on(table.scheduleId, table.id),
    index("backfills_open")
      .on(table.scheduleId, table.id)
      .where(sql`finished_at is null`),
  ],
);

/** Ticks that have yet to run. Each is deleted in the transaction that makes its job. */
export const backfillTicks = tickbook.table(
  "backfill_ticks",
  {
    backfillId: bigint({ mode: "bigint" })
      .notNull()
      .references(() => backfills.id, { onDelete: "cascade" }),
    tick: instant().notNull(),
  },
  (table) => [primaryKey({ columns: [table.backfillId, table.tick] })],
);
