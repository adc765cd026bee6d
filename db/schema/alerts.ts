import { bigint, integer, json, primaryKey, text } from "drizzle-orm/pg-core";
import { instant, tickbook } from "./columns.ts";

/** What has been reported and has not yet recovered. */
export const incidents = tickbook.table(
  "incidents",
  {
    kind: text().notNull(),
    subject: text().notNull(),
    openedAt: instant().notNull(),
  },
  (table) => [primaryKey({ columns: [table.kind, table.subject] })],
);

/** Alerts not yet delivered, one row a channel. Addresses stay in the config. */
export const alertOutbox = tickbook.table("alert_outbox", {
  id: bigint({ mode: "bigint" }).primaryKey().generatedAlwaysAsIdentity(),
  channel: text().notNull(),
  alert: json().notNull(),
  tries: integer().notNull().default(0),
  sendAt: instant().notNull(),
});
