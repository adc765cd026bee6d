import { z } from "zod";
import type { Tickbook } from "../../scheduler/api.ts";
import type { Calendar } from "../../scheduler/calendars/shapes.ts";
import { nameSchema } from "../../scheduler/fields.ts";
import { describeCalendar } from "../../scheduler/timing/calendar-words.ts";
import { defineView, together } from "./view.ts";

/** Without its file, which may be a megabyte. */
type CalendarRow = Omit<Calendar, "ics"> & { hasIcs: boolean };

function rowOf({ ics, ...calendar }: Calendar): CalendarRow {
  return { ...calendar, hasIcs: ics !== null };
}

/** Without a name, it shows the first. */
export const calendarsView = defineView(
  z.strictObject({ name: nameSchema.optional() }),
  async (tickbook, { name }) => {
    const { calendars, attention } = await together({
      calendars: tickbook.calendars.list(),
      attention: tickbook.system.attention(),
    });
    const shown = calendars.find((calendar) => calendar.name === name) ?? calendars[0];
    return {
      list: calendars.map((calendar) => ({ name: calendar.name, summary: describeCalendar(calendar) })),
      shown: shown ? rowOf(shown) : null,
      attention: attention.filter(({ kind }) => kind === "calendar_ending"),
    };
  },
);

const mostPreviewedStretches = 500;

/** A file's recurring events go on for most of a century, so the editor is sent the nearest of its days. */
export async function calendarsForPreview(tickbook: Tickbook): Promise<Omit<CalendarRow, "dates">[]> {
  const year = new Date().getUTCFullYear();
  return (await tickbook.calendars.list()).map((calendar) => {
    const { dates, days, ...row } = rowOf(calendar);
    return {
      ...row,
      days: days.filter(({ last }) => last >= `${year - 1}`).slice(0, mostPreviewedStretches),
    };
  });
}
