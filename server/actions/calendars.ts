"use server";

import type { CalendarDefinition } from "../../scheduler/calendars/definition.ts";
import { action } from "./action.ts";

/** With `ics` left out, the calendar keeps the file that it has. */
export const saveCalendar = action(
  "admin",
  async ({ tickbook, actor }, definition: CalendarDefinition, isNew: boolean) => {
    const ics =
      definition.ics === undefined && !isNew
        ? (await tickbook.calendars.get(definition.name))?.ics
        : definition.ics;
    await tickbook.calendars.upsert({ ...definition, ics }, { actor, createOnly: isNew });
  },
);

export const deleteCalendar = action("admin", ({ tickbook, actor }, name: string) =>
  tickbook.calendars.remove(name, { actor }),
);
