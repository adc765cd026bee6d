import { createHash } from "node:crypto";
import { z } from "zod";
import type { StoredCalendar } from "../../db/queries/calendars/calendars.ts";
import type { CalendarDays } from "../../db/vocabulary.ts";
import { fieldError } from "../errors.ts";
import { instantSchema, nameSchema, textSchema } from "../fields.ts";
import { parse } from "../parse.ts";
import { longestIcs } from "../timing/calendar-words.ts";
import { edgesOf, excludesDay } from "../timing/exclusions.ts";
import { ascending } from "../timing/sets.ts";
import { dateOfDay, dayOfDate } from "../timing/units.ts";
import { lastImportedDay, readIcs } from "./ics.ts";

const windowSchema = z
  .strictObject({ from: instantSchema, to: instantSchema })
  .refine(({ from, to }) => !(to <= from), "must end after it starts");

export const calendarDefinitionSchema = z.strictObject({
  name: nameSchema.describe("What a schedule's `except` calls it"),
  dates: z
    .array(z.iso.date('must be a real date, such as "2027-12-25"'))
    .max(10_000)
    .default([])
    .describe("Whole days, in each schedule's own zone"),
  weekdays: z.array(z.int().min(0).max(7)).max(100).default([]).describe("1 is Monday, and 0 or 7 Sunday"),
  windows: z
    .array(windowSchema)
    .max(1000)
    .default([])
    .describe("Each from an instant until just before another"),
  ics: textSchema.nullish().describe("The text of an iCalendar file of all-day events"),
});
export type CalendarDefinition = z.input<typeof calendarDefinitionSchema>;

export interface CheckedCalendar extends Omit<StoredCalendar, "declaredBy" | "updatedAt"> {
  days: CalendarDays;
}

/** Only a rule with no end reaches the last year that is imported. */
function excludesEveryDay(days: CalendarDays): boolean {
  return Array.from({ length: 366 }, (_, back) => lastImportedDay - back).every((day) =>
    excludesDay(days, day),
  );
}

export async function checkCalendar(given: unknown): Promise<CheckedCalendar> {
  if (Object(given).ics?.length > longestIcs) {
    const message =
      "The calendar file is larger than 1 MB. Export a calendar that has only the days to leave out.";
    throw fieldError({ field: "ics", code: "too_large", message });
  }
  const fields = parse(calendarDefinitionSchema, given, "A calendar");
  const ics = fields.ics ?? null;
  const imported = ics === null ? undefined : await readIcs(ics);
  const dates = [...new Set(fields.dates)].sort();
  const weekdays = ascending(fields.weekdays.map((weekday) => weekday % 7));
  const days: CalendarDays = {
    days: edgesOf([
      ...dates.map(dayOfDate).map((day) => [day, day + 1] as const),
      ...(imported?.spans ?? []),
    ]),
    weekdays,
    windows: edgesOf(fields.windows.map(({ from, to }) => [from.getTime(), to.getTime()])),
  };
  if (excludesEveryDay(days)) {
    const message =
      "The calendar excludes every day, so nothing that uses it would run. To stop a schedule, disable it.";
    throw fieldError({ field: weekdays.length === 7 ? "weekdays" : "ics", code: "invalid_input", message });
  }
  return {
    name: fields.name,
    dates,
    weekdays,
    windows: fields.windows.map(({ from, to }) => ({ from: from.toISOString(), to: to.toISOString() })),
    ics,
    key: createHash("sha256").update(JSON.stringify(days)).digest("base64url").slice(0, 22),
    lastDate: days.days.length === 0 || imported?.isEndless ? null : dateOfDay(days.days.at(-1)! - 1),
    days,
  };
}
