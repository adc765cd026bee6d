import { Command } from "commander";
import { exitWithError } from "../server/exit.ts";

async function wholeProgram(): Promise<Command> {
  // First, as some options take their defaults from it.
  (await import("./environment.ts")).loadEnvironment();
  return (await import("./program.ts")).createProgram();
}

/** The watched command gets the environment as it came, and no broken .env file can keep it from running. */
async function watchAlone(): Promise<Command> {
  return new Command("tickbook").addCommand((await import("./commands/watch.ts")).watchCommand());
}

try {
  await (await (process.argv[2] === "watch" ? watchAlone() : wholeProgram())).parseAsync();
} catch (error) {
  exitWithError(error);
}
