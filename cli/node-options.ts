import { Option, type Command } from "commander";
import { defaultDataDir } from "../server/database-location.ts";

export function configOption(): Option {
  return new Option("--config <file>", "the config (default: tickbook.config.ts)").env("TICKBOOK_CONFIG");
}

export function dataDirOption(): Option {
  const description = `where the embedded database is kept (default: ${defaultDataDir})`;
  return new Option("--data-dir <directory>", description).env("TICKBOOK_DATA_DIR");
}

export const databaseHelp = `
The database is PostgreSQL where DATABASE_URL is set, and otherwise embedded.
Variables are also read from .env files in the working directory.`;

/** Adds what `start` and `worker` have in common. */
export function withNodeOptions(command: Command): Command {
  return command
    .addOption(configOption())
    .addOption(dataDirOption())
    .option("--no-migrate", "only check that the database's schema is current")
    .addHelpText(
      "after",
      `${databaseHelp}\nSIGTERM and SIGINT let running jobs finish. SIGHUP reloads the schedules file.`,
    );
}
