// The days of an iCalendar file's all-day events.
import type ICAL from "ical.js";
import { fieldError, messageOf } from "../errors.ts";
import { withDaysOf } from "../timing/rrule/days.ts";
import { readRule, shown } from "../timing/rrule/parts.ts";
import { seriesOf } from "../timing/rrule/series.ts";
import { readMoment } from "../timing/rrule/text.ts";
import { dayMs, dayOfDate, secondMs } from "../timing/units.ts";

export const lastImportedDay = dayOfDate("2099-12-31");
const mostOccurrences = 200_000;

export interface ImportedDays {
  /** Each a first day, and the day after its last. */
  spans: (readonly [number, number])[];
  /** Whether an event recurs without end. */
  isEndless: boolean;
}

function refuse(message: string): never {
  throw fieldError({ field: "ics", code: "invalid_input", message });
}

/** As written, whatever its zone: an all-day event is on the same date everywhere. */
function wallsOf(event: ICAL.Component, name: string): number[] {
  return event.getAllProperties(name).flatMap((property) => {
    const values: (string | string[])[] = property.toJSON().slice(3);
    // The parser spells a date that lacks VALUE=DATE as a time with no digits.
    const texts = values.map((value) => [value].flat()[0]!.replace(/[-:]/g, "").replace(/T$/, ""));
    return texts.map((text) => readMoment(name.toUpperCase(), text).wall);
  });
}

/** Outlook writes an all-day event as a local midnight, and at times gives that in UTC. */
function daysOf(event: ICAL.Component, name: string): number[] {
  return wallsOf(event, name).map((wall) => Math.round(wall / dayMs));
}

function textOf(event: ICAL.Component, name: string): string {
  return String(event.getFirstPropertyValue(name) ?? "").trim();
}

function lengthInDays(event: ICAL.Component): number {
  const [start] = wallsOf(event, "dtstart");
  if (start === undefined) throw new Error("It has no DTSTART.");
  const duration = event.getFirstPropertyValue("duration") as ICAL.Duration | null;
  const [end = start + (duration?.toSeconds() ?? 0) * secondMs] = wallsOf(event, "dtend");
  const isFlagged = textOf(event, "x-microsoft-cdo-alldayevent").toUpperCase() === "TRUE";
  if (!isFlagged && (start % dayMs !== 0 || (end % dayMs !== 0 && (end + secondMs) % dayMs !== 0))) {
    throw new Error("It has a time of day, but only all-day events can be imported. For hours, use windows.");
  }
  if (end < start) throw new Error("It ends before it starts.");
  return Math.max(1, Math.round((end - start) / dayMs));
}

/** UNTIL is a date, a local midnight in UTC, or the second before one. */
function lastDayOf(until: string | undefined): number {
  if (until === undefined) return lastImportedDay;
  const day = Math.round(readMoment("UNTIL", until).wall / dayMs) - (/T\d{4}59/.test(until) ? 1 : 0);
  return Math.min(day, lastImportedDay);
}

function* firstDaysOf(event: ICAL.Component, imported: ImportedDays): Generator<number> {
  const [start] = daysOf(event, "dtstart") as [number];
  yield* [start, ...daysOf(event, "rdate")];
  for (const property of event.getAllProperties("rrule")) {
    const rule = readRule(
      property
        .toICALString()
        .replace(/^.*?:|\s/g, "")
        .toUpperCase(),
    );
    imported.isEndless ||= !rule.COUNT && !rule.UNTIL;
    const [series, lastDay] = [seriesOf(withDaysOf(rule, start), start * dayMs), lastDayOf(rule.UNTIL)];
    for (let day = start; day <= lastDay;) {
      day = Math.floor((series.next((day + 1) * dayMs - 1) ?? Infinity) / dayMs);
      if (day <= lastDay) yield day;
    }
  }
}

async function eventsIn(text: string): Promise<ICAL.Component[]> {
  // Loaded only by those who import a file.
  const { default: ical } = await import("ical.js");
  // This takes a byte-order mark along.
  const trimmed = text.trim();
  if (!/^BEGIN:VCALENDAR/i.test(trimmed)) {
    refuse("This is not an iCalendar file, which starts with BEGIN:VCALENDAR.");
  }
  try {
    const parsed: unknown[] = ical.parse(
      trimmed.replace(/\r+\n?/g, "\n").replace(/^((?:BEGIN|END):\w+)[ \t]+$/gim, "$1"),
    );
    const calendars = (typeof parsed[0] === "string" ? [parsed] : parsed) as unknown[][];
    return calendars.flatMap((calendar) => new ical.Component(calendar).getAllSubcomponents("vevent"));
  } catch (error) {
    refuse(`The calendar file cannot be read: ${messageOf(error).slice(0, 200)}`);
  }
}

function blaming<Result>(event: ICAL.Component, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    refuse(
      `The event ${shown(textOf(event, "summary"))} cannot be imported. ${messageOf(error).slice(0, 300)}`,
    );
  }
}

export async function readIcs(text: string): Promise<ImportedDays> {
  const events = await eventsIn(text);
  if (events.length === 0) refuse("The calendar file has no events.");
  // An event with a RECURRENCE-ID takes the place of one occurrence of the series that has its UID.
  const occurrenceOf = (event: ICAL.Component, day: number): string => `${day} ${textOf(event, "uid")}`;
  const replaced = new Set(
    events.flatMap((event) =>
      blaming(event, () => daysOf(event, "recurrence-id")).map((day) => occurrenceOf(event, day)),
    ),
  );

  const imported: ImportedDays = { spans: [], isEndless: false };
  for (const event of events.filter((each) => textOf(each, "status").toUpperCase() !== "CANCELLED")) {
    blaming(event, () => {
      const [length, removed] = [lengthInDays(event), new Set(daysOf(event, "exdate"))];
      const mayBeReplaced = replaced.size > 0 && !event.hasProperty("recurrence-id");
      for (const day of firstDaysOf(event, imported)) {
        if (removed.has(day) || (mayBeReplaced && replaced.has(occurrenceOf(event, day)))) continue;
        if (imported.spans.push([day, day + length]) > mostOccurrences) {
          throw new Error("With it, the file's events occur more than 200,000 times.");
        }
      }
    });
  }
  return imported;
}
