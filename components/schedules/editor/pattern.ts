// The rules that the builder can show. The rule's text is its only state, so a typed rule moves its controls too.
import { weekdayCodes } from "@/scheduler/timing/rrule/parts";

export const units = { DAILY: "days", WEEKLY: "weeks", MONTHLY: "months", YEARLY: "years" };

export const monthDays = {
  date: "A date",
  lastDay: "The last day",
  firstWorkday: "The first working day",
  lastWorkday: "The last working day",
  n1: "The first",
  n2: "The second",
  n3: "The third",
  n4: "The fourth",
  "n-1": "The last",
};

/** Numbers are text, as a field may be empty while it is being typed in. */
export interface Pattern {
  unit: keyof typeof units;
  interval: string;
  /** Of a week. A month's or a year's day takes the first. */
  weekdays: number[];
  day: keyof typeof monthDays;
  date: string;
  month: string;
  /** Such as 09:00. */
  time: string;
}

export const firstPattern: Pattern = {
  unit: "WEEKLY",
  interval: "1",
  weekdays: [1],
  day: "date",
  date: "1",
  month: "1",
  time: "09:00",
};

const workdays = "BYDAY=MO,TU,WE,TH,FR";

function dayParts({ day, date, weekdays }: Pattern): string {
  const fixed: Partial<Record<Pattern["day"], string>> = {
    date: `BYMONTHDAY=${date}`,
    lastDay: "BYMONTHDAY=-1",
    firstWorkday: `${workdays};BYSETPOS=1`,
    lastWorkday: `${workdays};BYSETPOS=-1`,
  };
  return fixed[day] ?? `BYDAY=${day.slice(1)}${weekdayCodes[weekdays[0]!]}`;
}

export function ruleOf(pattern: Pattern): string {
  const { unit, interval, weekdays, month, time } = pattern;
  const [hour = "", minute = ""] = time ? time.split(":").map(Number) : [];
  return [
    `FREQ=${unit}`,
    interval !== "1" && `INTERVAL=${interval}`,
    unit === "YEARLY" && `BYMONTH=${month}`,
    unit === "WEEKLY" && `BYDAY=${weekdays.map((weekday) => weekdayCodes[weekday]).join()}`,
    (unit === "MONTHLY" || unit === "YEARLY") && dayParts(pattern),
    `BYHOUR=${hour};BYMINUTE=${minute}`,
  ]
    .filter(Boolean)
    .join(";");
}

/** Null for a rule that says more than the builder can. */
export function patternOf(rule: string): Pattern | null {
  const given = rule
    .trim()
    .toUpperCase()
    .replace(/^RRULE:/, "")
    .split(";")
    .filter((part) => part && part !== "INTERVAL=1");
  if (!given.some((part) => part.startsWith("BYMINUTE="))) given.push("BYMINUTE=0");
  const parts: Record<string, string | undefined> = Object.fromEntries(given.map((part) => part.split("=")));
  const { FREQ = "", BYDAY = "MO", BYMONTHDAY, BYSETPOS, BYHOUR = "", BYMINUTE = "" } = parts;
  const nth = /^-?\d/.exec(BYDAY)?.[0];
  const workday = BYSETPOS && (BYSETPOS === "1" ? "firstWorkday" : "lastWorkday");
  const pattern = {
    unit: FREQ,
    interval: parts.INTERVAL ?? "1",
    weekdays: BYDAY.split(",").map((code) => weekdayCodes.indexOf(code.slice(-2))),
    day: workday || (nth ? `n${nth}` : BYMONTHDAY === "-1" ? "lastDay" : "date"),
    date: BYMONTHDAY?.match(/^\d*$/)?.[0] ?? "1",
    month: parts.BYMONTH ?? "1",
    time: BYHOUR && `${BYHOUR.padStart(2, "0")}:${BYMINUTE.padStart(2, "0")}`,
  } as Pattern;
  const isWhole =
    Object.hasOwn(units, FREQ) && pattern.day in monthDays && /^\d*$/.test(pattern.interval + pattern.month);
  return isWhole && ruleOf(pattern).split(";").sort().join() === given.sort().join() ? pattern : null;
}
