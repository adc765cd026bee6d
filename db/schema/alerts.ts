import { bigint, boolean, integer, json, primaryKey, text } from "drizzle-orm/pg-core";
import { instant, tickbook } from "./columns.ts";

/** What each app has been told. */
export const incidents = tickbook.table(
  "incidents",
  {
    app: text().notNull(),
    kind: text().notNull(),
    subject: text().notNull(),
    /** Tells one occurrence from the next, for a condition that is still seen after its recovery. */
    occurrence: text().notNull(),
    open: boolean().notNull(),
  },
  (table) => [primaryKey({ columns: [table.app, table.kind, table.subject] })],
);

/** Alerts not yet delivered, one row a channel. Addresses stay in the config. */
export const alertOutbox = tickbook.table("alert_outbox", {
  id: bigint({ mode: "bigint" }).primaryKey().generatedAlwaysAsIdentity(),
  app: text().notNull(),
  channel: text().notNull(),
  alert: json().notNull(),
  tries: integer().notNull().default(0),
  sendAt: instant().notNull(),
});
