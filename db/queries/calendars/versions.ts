// A schedule's row names the versions of its calendars. So a plan is fenced against their edits like any other, and
// nodes can keep what they have read for ever.
import { LRUCache } from "lru-cache";
import type { Session } from "../../database.ts";
import { inArray } from "../../drizzle.ts";
import { calendarVersions } from "../../schema/calendars.ts";
import type { CalendarDays } from "../../vocabulary.ts";

/** By name. Null for a calendar that does not exist. */
export type CalendarKeys = Record<string, string | null>;

export interface WithCalendars {
  /** JSON text of `CalendarKeys`. */
  calendarKeys?: string | null;
  calendars?: Record<string, CalendarDays | undefined>;
}

const known = new LRUCache<string, CalendarDays>({ max: 2000 });

/** Gives each row that names calendars their days. It asks the database only for versions new to this process. */
export async function withCalendars<Row extends WithCalendars>(
  session: Session,
  rows: Row[],
): Promise<Row[]> {
  const users = rows.filter(({ calendarKeys }) => calendarKeys);
  if (users.length === 0) return rows;
  const sets = [...new Set(users.map(({ calendarKeys }) => calendarKeys!))].map(
    (text) => [text, JSON.parse(text) as CalendarKeys] as const,
  );
  const keys = sets.flatMap(([, set]) => Object.values(set)).filter((key) => key !== null);
  const versions = new Map(keys.map((key) => [key, known.get(key)]));
  const unread = [...versions.keys()].filter((key) => !versions.get(key));
  if (unread.length > 0) {
    const read = await session.run((orm) =>
      orm.select().from(calendarVersions).where(inArray(calendarVersions.key, unread)),
    );
    for (const { key, days } of read) {
      known.set(key, days);
      versions.set(key, days);
    }
  }
  const daysOf = (set: CalendarKeys): WithCalendars["calendars"] =>
    Object.fromEntries(Object.entries(set).map(([name, key]) => [name, versions.get(key ?? "")]));
  const bySet = new Map(sets.map(([text, set]) => [text, daysOf(set)]));
  for (const row of users) row.calendars = bySet.get(row.calendarKeys!);
  return rows;
}
