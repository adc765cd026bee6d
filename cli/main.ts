import { Command } from "commander";
import { exitWithError } from "../server/exit.ts";
import { version } from "../server/installation.ts";
import { migrateCommand } from "./commands/migrate.ts";
import { startCommand } from "./commands/start.ts";
import { workerCommand } from "./commands/worker.ts";
import { loadEnvironment } from "./environment.ts";

const program = new Command("tickbook")
  .description("Cron schedules on PostgreSQL, with a dashboard in which every tick is accounted for")
  .version(version);

const groups: Record<string, Command[]> = {
  "Run:": [startCommand(), workerCommand()],
  "Manage the database:": [migrateCommand()],
};
for (const [heading, commands] of Object.entries(groups)) {
  for (const command of commands) program.addCommand(command.helpGroup(heading));
}

loadEnvironment();
await program.parseAsync().catch(exitWithError);
