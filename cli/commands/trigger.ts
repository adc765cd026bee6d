import type { Command } from "commander";
import { Client, schedulePath } from "../client/client.ts";
import { clientCommand, type ClientOptions } from "../client/command.ts";
import { waitForJob, waitHelp } from "../client/wait.ts";
import { print, printJson } from "../output/text.ts";

async function trigger(name: string, options: ClientOptions & { wait?: boolean }): Promise<void> {
  const client = new Client(options);
  const { jobId } = await client.post<{ jobId: string }>(`${schedulePath(name)}/trigger`);
  if (!options.json) print(`Triggered ${name.trim()} as job ${jobId}.`);
  if (options.wait) await waitForJob(client, jobId, 1, options.json);
  else if (options.json) printJson({ jobId });
}

export function triggerCommand(): Command {
  return clientCommand("trigger")
    .description("run a schedule once now, even while it is disabled")
    .argument("<name>", "the schedule")
    .option("--wait", waitHelp)
    .action(trigger);
}
