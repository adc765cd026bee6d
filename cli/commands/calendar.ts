import { Command } from "commander";
import type { Calendar } from "../../scheduler/calendars/shapes.ts";
import { TickbookError } from "../../scheduler/errors.ts";
import { describeCalendar } from "../../scheduler/timing/calendar-words.ts";
import { counted, listed } from "../../scheduler/words.ts";
import { calendarPath, Client } from "../client/client.ts";
import { clientCommand, type ClientOptions } from "../client/command.ts";
import { readInstant } from "../instant.ts";
import { printTable } from "../output/table.ts";
import { print, printJson, remark, utc } from "../output/text.ts";

interface SetOptions extends ClientOptions {
  ics?: string;
  date?: string[];
  weekday?: string[];
  window?: string[];
}

async function list(options: ClientOptions): Promise<void> {
  const calendars = await new Client(options).get<Calendar[]>("calendars");
  if (options.json) return printJson(calendars);
  if (calendars.length === 0) return remark("There are no calendars.");
  printTable(calendars, {
    Name: ({ name }) => name,
    Excludes: describeCalendar,
    "Last date": ({ lastDate }) => lastDate ?? "—",
    "Used by": ({ useCount }) => counted(useCount, "schedule"),
  });
}

async function show(name: string, options: ClientOptions): Promise<void> {
  const calendar = await new Client(options).get<Calendar>(calendarPath(name));
  if (options.json) return printJson(calendar);
  const { days, windows, usedBy, useCount } = calendar;
  print(`${describeCalendar(calendar)}. Used by ${useCount > 0 ? listed(usedBy, useCount) : "no schedule"}.`);
  for (const { first, last } of days) print(first === last ? first : `${first} to ${last}`);
  for (const { from, to } of windows) print(`${utc(from)} to ${utc(to)} UTC`);
}

function readWindow(text: string): { from: Date; to: Date } {
  const [from, to, more] = text.split("/");
  if (from && to && !more) return { from: readInstant("--window", from), to: readInstant("--window", to) };
  throw new TickbookError("invalid_input", "--window takes two instants with a / between them.");
}

async function set(name: string, { ics, date, weekday, window, ...options }: SetOptions): Promise<void> {
  const { readIcsFile } = await import("../../server/config/file-calendar.ts");
  const calendar = await new Client(options).send<Calendar>("PUT", calendarPath(name), {
    dates: date,
    weekdays: weekday?.map((text) => (/^\d$/.test(text) ? Number(text) : text)),
    windows: window?.map(readWindow),
    ics: ics === undefined ? undefined : await readIcsFile(ics === "-" ? process.stdin : ics, ics),
  });
  if (options.json) return printJson(calendar);
  print(`Stored ${calendar.name}: ${describeCalendar(calendar)}.`);
}

async function remove(name: string, options: ClientOptions): Promise<void> {
  await new Client(options).send("DELETE", calendarPath(name));
  if (options.json) return printJson({ removed: name });
  print(`Removed ${name}.`);
}

export function calendarCommand(): Command {
  const named = (verb: string, description: string): Command =>
    clientCommand(verb).description(description).argument("<name>", "the calendar");
  return new Command("calendar")
    .description("list, show, set or remove the calendars that schedules leave out")
    .addCommand(clientCommand("list").description("list the calendars").action(list))
    .addCommand(named("show", "print a calendar's days, and who uses it").action(show))
    .addCommand(
      named("set", "create a calendar, or replace all its days")
        .option("--ics <file>", "an iCalendar file of all-day events, or - for standard input")
        .option("--date <dates...>", "such as 2030-12-25")
        .option("--weekday <numbers...>", "1 is Monday, and 0 or 7 Sunday")
        .option("--window <from/to...>", "such as 2030-12-20T18:00Z/2031-01-04T09:00Z")
        .action(set),
    )
    .addCommand(named("remove", "remove a calendar that no schedule uses").action(remove));
}
