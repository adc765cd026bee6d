import { json, text } from "../drizzle.ts";
import type { CalendarDays } from "../vocabulary.ts";
import { instant, tickbook } from "./columns.ts";

export const calendars = tickbook.table("calendars", {
  name: text().primaryKey(),
  // As it was given.
  dates: json().$type<string[]>().notNull(),
  weekdays: json().$type<number[]>().notNull(),
  windows: json().$type<{ from: string; to: string }[]>().notNull(),
  ics: text(),
  /** The version in force. */
  key: text().notNull(),
  /** Null where it lists no dates, or they recur without end. */
  lastDate: text(),
  /** The declaring app, empty for a config that names none. Null where it was defined by a call. */
  declaredBy: text(),
  updatedAt: instant().notNull(),
});

/** Each is stored under a hash of its days, and so never changes. Old ones stay, as folds in the history name them. */
export const calendarVersions = tickbook.table("calendar_versions", {
  key: text().primaryKey(),
  days: json().$type<CalendarDays>().notNull(),
});
