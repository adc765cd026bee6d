import type { Command } from "commander";
import type { Schedule } from "../../scheduler/schedules/shapes.ts";
import { Client, schedulePath } from "../client/client.ts";
import { clientCommand } from "../client/command.ts";
import {
  actOnSchedules,
  withScheduleSelection,
  type ScheduleActionOptions,
} from "../client/schedule-filter.ts";
import { print, printJson, utc } from "../output/text.ts";

async function enable(name: string | undefined, options: ScheduleActionOptions): Promise<void> {
  if (name === undefined) return actOnSchedules("enable", options);
  const schedule = await new Client(options).post<Schedule>(`${schedulePath(name)}/enable`);
  if (options.json) return printJson(schedule);
  const { nextRun, after } = schedule;
  const next = nextRun
    ? `Its next tick is at ${utc(nextRun)} UTC.`
    : after
      ? `It runs after ${after}.`
      : "It has no next tick.";
  print(`Enabled ${schedule.name}. ${next}`);
}

export function enableCommand(): Command {
  return withScheduleSelection(clientCommand("enable"))
    .description("resume a schedule at its next tick")
    .action(enable);
}
