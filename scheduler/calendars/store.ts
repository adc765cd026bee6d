import { readNow } from "../../db/database.ts";
import {
  lockCalendars,
  readCalendar,
  releaseCalendars,
  saveCalendar,
  type StoredCalendar,
} from "../../db/queries/calendars/calendars.ts";
import type { CalendarKeys } from "../../db/queries/calendars/versions.ts";
import { listNames } from "../../db/queries/schedules/list.ts";
import { inBatches } from "../batches.ts";
import { changeSchedules } from "../schedules/change-under-lock.ts";
import type { ScheduleWriter } from "../schedules/writer.ts";
import type { CheckedCalendar } from "./definition.ts";

/** Each schedule that uses it settles what is due under the old days, and takes the new ones from now. */
async function rebindUsers(writer: ScheduleWriter, { name, key, days }: CheckedCalendar): Promise<void> {
  for (const names of inBatches(await listNames(writer.session, { calendar: name }))) {
    await changeSchedules(writer, names, (schedule) => {
      const keys = JSON.parse(schedule.calendarKeys ?? "{}") as CalendarKeys;
      if (!Object.hasOwn(keys, name)) return null;
      const calendarKeys = JSON.stringify({ ...keys, [name]: key });
      return { after: { ...schedule, calendarKeys, calendars: { ...schedule.calendars, [name]: days } } };
    });
  }
}

/** The writer must hold the calendars' lock, and have read `stored` under it. */
export async function storeCalendar(
  writer: ScheduleWriter,
  calendar: CheckedCalendar,
  stored: StoredCalendar | undefined,
  declaredBy: string | null,
): Promise<void> {
  const { days, ...given } = calendar;
  const fields = { ...given, declaredBy };
  const isSame = (field: string): boolean =>
    JSON.stringify(stored?.[field as keyof typeof fields]) ===
    JSON.stringify(fields[field as keyof typeof fields]);
  if (Object.keys(fields).every(isSame)) return;
  await saveCalendar(writer.session, { ...fields, updatedAt: await readNow(writer.session) }, days);
  if (stored?.key !== calendar.key) await rebindUsers(writer, calendar);
}

export interface DeclaredCalendars {
  good: CheckedCalendar[];
  /** Of those too that are badly declared, whose last good days stay in force. */
  names: string[];
}

export async function declareCalendars(
  writer: ScheduleWriter,
  { good, names }: DeclaredCalendars,
): Promise<void> {
  const { session, app } = writer;
  if (good.length > 0) await lockCalendars(session, "change");
  for (const calendar of good) {
    await storeCalendar(writer, calendar, await readCalendar(session, calendar.name), app);
  }
  await releaseCalendars(session, app, names);
}
