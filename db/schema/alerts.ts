import { bigint, boolean, integer, json, primaryKey, text } from "../drizzle.ts";
import { incidentKinds, type Tellings } from "../vocabulary.ts";
import { instant, tickbook } from "./columns.ts";

/** What each app has been told. */
export const toldIncidents = tickbook.table(
  "told_incidents",
  {
    app: text().notNull(),
    kind: text({ enum: incidentKinds }).notNull(),
    subject: text().notNull(),
    scheduleName: text(),
    /** Tells one occurrence from the next, for an incident that is still seen after its recovery. */
    occurrence: text().notNull(),
    open: boolean().notNull(),
    /** Null where a version without routes told it, and so told the top-level receivers. */
    tellings: json().$type<Tellings>(),
  },
  (table) => [primaryKey({ columns: [table.app, table.kind, table.subject] })],
);

/** Only nodes of the first release use this. They cannot share the table above: they fail on kinds new to them. */
export const firstReleaseIncidents = tickbook.table(
  "incidents",
  {
    app: text().notNull(),
    kind: text().notNull(),
    subject: text().notNull(),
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
  /** Whether it is waiting after a refusal, so that a newer alert need not wait with it. */
  refused: boolean().notNull().default(false),
});

/** How each receiver's last tries went. */
export const alertDeliveries = tickbook.table(
  "alert_deliveries",
  {
    app: text().notNull(),
    channel: text().notNull(),
    deliveredAt: instant(),
    failedAt: instant(),
    /** It names no address. */
    failure: text(),
  },
  (table) => [primaryKey({ columns: [table.app, table.channel] })],
);
