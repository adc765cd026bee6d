import { z } from "zod";
import type { ListedCalendar } from "../../db/queries/calendars/calendars.ts";
import { restIdOf } from "../rest-id.ts";
import { spansIn } from "../timing/exclusions.ts";
import { dateOfDay } from "../timing/units.ts";

export const mostUsersNamed = 20;

export const calendarSchema = z.object({
  id: z.string().describe("The name's UTF-8 in URL-safe base64"),
  name: z.string(),
  dates: z.array(z.string()),
  weekdays: z.array(z.int()).describe("Sunday is 0"),
  windows: z.array(z.object({ from: z.date(), to: z.date() })),
  ics: z.string().nullable(),
  days: z
    .array(z.object({ first: z.string(), last: z.string() }))
    .describe("The dates and the file's events together, as runs of days"),
  lastDate: z.string().nullable().describe("Null where it lists no dates, or they recur without end"),
  declared: z.boolean().describe("Whether a config or schedules file declares it"),
  updatedAt: z.date(),
  usedBy: z.array(z.string()).describe("The first 20 schedules that name it"),
  useCount: z.int(),
});
export type Calendar = z.infer<typeof calendarSchema>;

export function calendarFromRow({ key, declaredBy, windows, days, ...row }: ListedCalendar): Calendar {
  return {
    id: restIdOf(row.name),
    ...row,
    windows: windows.map(({ from, to }) => ({ from: new Date(from), to: new Date(to) })),
    days: spansIn(days.days).map(([first, end]) => ({ first: dateOfDay(first), last: dateOfDay(end - 1) })),
    declared: declaredBy !== null,
  };
}
