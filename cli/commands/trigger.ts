import { Option, type Command } from "commander";
import { Client, schedulePath } from "../client/client.ts";
import { clientCommand } from "../client/command.ts";
import {
  actOnSchedules,
  withScheduleSelection,
  type ScheduleActionOptions,
} from "../client/schedule-filter.ts";
import { waitForJob, waitHelp } from "../client/wait.ts";
import { print, printJson } from "../output/text.ts";

async function trigger(
  name: string | undefined,
  options: ScheduleActionOptions & { wait?: boolean },
): Promise<void> {
  if (name === undefined) return actOnSchedules("trigger", options);
  const client = new Client(options);
  const { jobId } = await client.post<{ jobId: string }>(`${schedulePath(name)}/trigger`);
  if (!options.json) print(`Triggered ${name.trim()} as job ${jobId}.`);
  if (options.wait) await waitForJob(client, jobId, 1, options.json);
  else if (options.json) printJson({ jobId });
}

export function triggerCommand(): Command {
  return withScheduleSelection(clientCommand("trigger"))
    .description("run a schedule once now, even while it is disabled")
    .addOption(new Option("--wait", waitHelp).conflicts("all"))
    .action(trigger);
}
