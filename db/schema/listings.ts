// What lets a list find a few schedules among a million. Triggers keep these tables, whichever version writes.
// They stand apart from the schedules, whose every index is written at every tick.
import { bigint, boolean, index, primaryKey, sql, text } from "../drizzle.ts";
import { tickbook } from "./columns.ts";

/** A row for each schedule, with what no tick changes. */
export const listings = tickbook.table(
  "listings",
  {
    id: bigint({ mode: "bigint" }).primaryKey(),
    /** A search reads it in every row, so it comes before the other texts. */
    words: text()
      .notNull()
      .generatedAlwaysAs(sql`lower(name) || chr(10) || lower(job)`),
    name: text().notNull(),
    job: text().notNull(),
    queue: text().notNull(),
    owner: text(),
    /** Whether it will make jobs by itself. */
    isActive: boolean().notNull(),
  },
  (table) => [
    index("listings_by_name").on(sql`lower(name collate "C")`, sql`(name collate "C")`),
    index("listings_by_route").on(table.job, table.queue, table.isActive),
    index("listings_by_owner")
      .on(table.owner)
      .where(sql`owner is not null`),
  ],
);

export const listingTags = tickbook.table(
  "listing_tags",
  { tag: text().notNull(), id: bigint({ mode: "bigint" }).notNull() },
  (table) => [primaryKey({ columns: [table.tag, table.id] })],
);

/** Every schedule that is failing is named here. Each failure adds a row, which waits for no lock, and the sweep thins them. */
export const failedRuns = tickbook.table("failed_runs", {
  id: bigint({ mode: "bigint" }).primaryKey().generatedAlwaysAsIdentity(),
  scheduleName: text().notNull(),
});
