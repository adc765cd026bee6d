import { Command } from "commander";
import { remark } from "../output/text.ts";
import { Pinger } from "../watch/pinger.ts";
import { runCommand } from "../watch/run-command.ts";

async function watch(url: string, command: string[]): Promise<void> {
  const pinger = new Pinger(url);
  // The work does not wait for Tickbook.
  const [{ status, output }] = await Promise.all([runCommand(command), pinger.send("start")]);
  process.exitCode = status;
  const failure = await pinger.send(Math.min(status, 255), output);
  if (failure) remark(`tickbook: The command ran, but could not be reported: ${failure}.`);
}

export function watchCommand(): Command {
  return new Command("watch")
    .description("run a command, and report its start, end and output to an external schedule")
    .usage("<url> -- <command...>")
    .argument("<url>", "the schedule's ping URL")
    .argument("<command...>", "a program and its arguments. For a shell's line, use: sh -c '…'")
    .addHelpText(
      "after",
      "\nIt passes on the command's output and exit status, and runs it even when Tickbook is down.",
    )
    .action(watch);
}
