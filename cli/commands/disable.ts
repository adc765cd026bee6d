import { Option, type Command } from "commander";
import type { Schedule } from "../../scheduler/schedules/shapes.ts";
import { Client, schedulePath } from "../client/client.ts";
import { clientCommand } from "../client/command.ts";
import {
  actOnSchedules,
  withScheduleSelection,
  type ScheduleActionOptions,
} from "../client/schedule-filter.ts";
import { print, printJson, utc } from "../output/text.ts";

interface DisableOptions extends ScheduleActionOptions {
  note?: string;
  until?: string;
  skipNextTick?: boolean;
}

async function disable(name: string | undefined, options: DisableOptions): Promise<void> {
  const { readInstant } = await import("../instant.ts");
  const until = options.until === undefined ? undefined : readInstant("--until", options.until);
  const body = { note: options.note, until, skipNextTick: options.skipNextTick };
  if (name === undefined) return actOnSchedules("disable", options, body);
  const schedule = await new Client(options).post<Schedule>(`${schedulePath(name)}/disable`, body);
  if (options.json) return printJson(schedule);
  const end = schedule.disabledUntil ? ` until ${utc(schedule.disabledUntil)} UTC` : "";
  const live = schedule.liveJobId ? ` Job ${schedule.liveJobId} goes on; "tickbook cancel" stops it.` : "";
  print(`Disabled ${schedule.name}${end}.${live}`);
}

export function disableCommand(): Command {
  return withScheduleSelection(clientCommand("disable"))
    .description("skip a schedule's ticks, for now or until a given time")
    .option("--note <text>", "why, for others to read")
    .option("--until <time>", "a duration such as 2h, or an instant such as 2030-01-31T06:00Z")
    .addOption(new Option("--skip-next-tick", "only until after its next tick").conflicts("until"))
    .action(disable);
}
