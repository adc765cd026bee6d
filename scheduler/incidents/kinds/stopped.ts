// Schedules that gave up or name something that is not there, and calendars that are running out.
import type { CalendarKeys } from "../../../db/queries/calendars/versions.ts";
import {
  listEndingCalendars,
  listStopped,
  waysToStop,
  type StoppedSchedule,
} from "../../../db/queries/incidents/stopped.ts";
import { counted, listed, quoted } from "../../words.ts";
import { aboutSchedule, deployPatienceMs, type Findings, type Incident, type Search } from "../incident.ts";

const calendarNoticeDays = 30;

function incidentOf({ name, failures, missingUpstream, calendarKeys }: StoppedSchedule): Incident {
  if (failures !== null) {
    return aboutSchedule(
      "gave_up",
      name,
      `disabled itself after ${counted(failures, "failed run")} in a row. Enable it once it is mended.`,
    );
  }
  const keys = JSON.parse(calendarKeys ?? "{}") as CalendarKeys;
  const predicate = missingUpstream
    ? `has no ticks: it follows ${quoted(missingUpstream)}, which does not exist.`
    : `skips every tick until there is a calendar named ${listed(Object.keys(keys).filter((calendar) => !keys[calendar]))}.`;
  return { ...aboutSchedule("missing_reference", name, predicate), confirmMs: deployPatienceMs };
}

export async function stoppedSchedules({ session, scope }: Search): Promise<Findings> {
  const incidents = (await listStopped(session, scope)).map(incidentOf);
  return { incidents, affects: incidents.length > 0 ? waysToStop : undefined };
}

/** One that nothing uses is shown until its end, but is worth no alert. */
export async function endingCalendars({ session, scope }: Search): Promise<Findings> {
  const calendars = await listEndingCalendars(session, scope, calendarNoticeDays);
  const incidents = calendars
    .filter(({ isInUse, hasPassed }) => isInUse || (!hasPassed && scope.scheduleName === undefined))
    .map(({ name, lastDate, hasPassed, isInUse }): Incident => ({
      kind: "calendar_ending",
      subject: name,
      scheduleName: null,
      message: `The calendar ${quoted(name)} ${hasPassed ? "ran" : "runs"} out: its last date is ${lastDate}. Add the dates that come after it.`,
      alertInMs: isInUse ? 0 : Infinity,
    }));
  return { incidents };
}
