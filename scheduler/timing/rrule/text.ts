// Reads a recurrence as calendars and libraries write it.
import { isTimeZone } from "../zone.ts";
import { readRule, refuseRule, shown, type Rule } from "./parts.ts";

export interface Moment {
  /** What the clock shows in `timeZone`, or where that is left out, in the schedule's own zone. */
  wall: number;
  timeZone?: string;
  isDate: boolean;
}

export interface Recurrence {
  start?: Moment;
  rules: Rule[];
  added: Moment[];
  removed: Moment[];
}

const longestText = 20_000;
const mostRules = 10;
const propertyStart = /(?:DTSTART|DTEND|RRULE|EXRULE|RDATE|EXDATE)[;:]/.source;

/** The folding of a long line, but not the indentation of a template literal. */
const folds = new RegExp(`(?:\\r\\n?|\\n)[ \\t](?!\\s*(?:${propertyStart}|BEGIN:|END:))`, "gi");
/** A field of one line has spaces where the text had line breaks, and a shell leaves \n as it is. */
const breaks = new RegExp(`[\\r\\n]+|(?:[ \\t]|\\\\n)(?=${propertyStart})`, "i");

function linesOf(text: string): string[] {
  return text
    .replace(folds, "")
    .split(breaks)
    .flatMap((line) => line.trim() || []);
}

/** Of a whole event, the lines that say when it recurs. A time zone's definition has rules too. */
function linesOfEvent(lines: string[]): string[] {
  const starts = lines.flatMap((line, index) => (/^BEGIN:VEVENT$/i.test(line) ? index : []));
  if (starts.length === 0) return lines;
  if (starts.length > 1) refuseRule(`The text holds ${starts.length} events, but a schedule follows one.`);
  const end = lines.findIndex((line) => /^END:VEVENT$/i.test(line));
  const isRecurrence = new RegExp(`^${propertyStart}`, "i");
  return lines.slice(starts[0], end < 0 ? undefined : end).filter((line) => isRecurrence.test(line));
}

export function readMoment(property: string, text: string, timeZone?: string): Moment {
  const [, date, time, utc] = /^(\d{8})(?:T(\d{6})(Z)?)?$/i.exec(text) ?? [];
  const iso = `${date}${time ?? "000000"}`.replace(/^(....)(..)(..)(..)(..)(..)$/, "$1-$2-$3T$4:$5:$6.000Z");
  const wall = Date.parse(iso);
  if (Number.isNaN(wall) || new Date(wall).toISOString() !== iso) {
    refuseRule(`${property} has ${shown(text)}, but needs a real date such as 20270105 or 20270105T090000.`);
  }
  return { wall, timeZone: utc ? "UTC" : time && timeZone, isDate: !time };
}

function readMoments(property: string, parameters: string, value: string): Moment[] {
  const timeZone = /;TZID=("[^"]*"|[^;]*)/i.exec(parameters)?.[1]!.replaceAll('"', "");
  if (timeZone !== undefined && !isTimeZone(timeZone)) {
    refuseRule(`${property} has the zone ${shown(timeZone)}. Give an IANA name, such as Europe/Paris.`);
  }
  // Of a period, only the start matters.
  return value.split(",").map((each) => readMoment(property, each.split("/")[0]!.trim(), timeZone));
}

export function readRecurrence(text: string): Recurrence {
  if (text.length > longestText) refuseRule("The rule is longer than 20,000 characters.");
  const recurrence: Recurrence = { rules: [], added: [], removed: [] };
  function setStart(moments: Moment[]): void {
    if (recurrence.start || moments.length > 1) refuseRule("The text has more than one DTSTART.");
    recurrence.start = moments[0];
  }

  for (const line of linesOfEvent(linesOf(text))) {
    const [, name = "RRULE", parameters = "", value = line] =
      /^([a-z-]+)((?:;(?:"[^"]*"|[^:"])*)?):(.*)$/i.exec(line) ?? [];
    const property = name.toUpperCase();
    if (property === "DTSTART") setStart(readMoments(property, parameters, value));
    else if (property === "RDATE") recurrence.added.push(...readMoments(property, parameters, value));
    else if (property === "EXDATE") recurrence.removed.push(...readMoments(property, parameters, value));
    else if (property === "RRULE") {
      // Older libraries write the start as a part of the rule.
      const rule = value.toUpperCase().replace(/\s/g, "");
      const [part = "", start] = /(?<=^|;)DTSTART=([^;]*)/.exec(rule) ?? [];
      if (start !== undefined) setStart([readMoment("DTSTART", start)]);
      recurrence.rules.push(readRule(rule.replace(part, "")));
    } else if (property !== "DTEND" && property !== "DURATION") {
      refuseRule(`The text has a line ${shown(name)}. It takes DTSTART, RRULE, RDATE and EXDATE.`);
    }
  }
  if (recurrence.rules.length === 0) refuseRule("The text has no RRULE. For a list of instants, use at.");
  if (recurrence.rules.length > mostRules) refuseRule(`The text has more than ${mostRules} rules.`);
  return recurrence;
}

export function namesItsStart(text: string): boolean {
  return /DTSTART[;:=]/i.test(text);
}

/** The zone that its DTSTART names, if it is readable and names one other than UTC. */
export function zoneOfRule(text: string): string | undefined {
  try {
    const timeZone = readRecurrence(text).start?.timeZone;
    return timeZone === "UTC" ? undefined : timeZone;
  } catch {
    return undefined;
  }
}
