import nextEnv from "@next/env";
import { messageOf, TickbookError } from "../scheduler/errors.ts";
import { runsFromSource } from "../server/installation.ts";

/** Going on without a .env file could mean an empty embedded database in place of the real one. */
function refuse(file: string, cause: string): never {
  throw new TickbookError("invalid_config", `Cannot read ${file}: ${cause}.`);
}

/** Sets NODE_ENV and reads the working directory's .env files, as Next's own commands do. */
export function loadEnvironment(): void {
  const env: Record<string, string | undefined> = process.env;
  env.NODE_ENV ||= runsFromSource ? "development" : "production";
  const { loadedEnvFiles } = nextEnv.loadEnvConfig(process.cwd(), runsFromSource, {
    info() {},
    error: (_message, error) => refuse("a .env file", messageOf(error)),
  });
  // As Windows PowerShell's `>` writes it. The parser finds no variable in UTF-16, and says nothing.
  const garbled = loadedEnvFiles.find(({ contents }) => contents.includes("\0"));
  if (garbled) refuse(garbled.path, "it is not UTF-8. Save it as UTF-8");

  // `PORT=` in a .env file or a Compose file means "not set".
  for (const [name, value] of Object.entries(env)) {
    if (value === "" && /^(PORT$|TICKBOOK_)/.test(name)) delete env[name];
  }
}
