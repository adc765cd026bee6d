import { Command, Option } from "commander";
import type { Connection } from "./client.ts";

export interface ClientOptions extends Connection {
  json?: boolean;
}

/** A command that works through a running server. */
export function clientCommand(name: string): Command {
  // `tickbook start` in the same folder reads the same PORT.
  const local = `http://127.0.0.1:${process.env.PORT ?? 3000}`;
  return new Command(name)
    .addOption(new Option("--url <url>", "the server's address").env("TICKBOOK_URL").default(local))
    .addOption(new Option("--token <token>", "an API token").env("TICKBOOK_TOKEN"))
    .option("--json", "print JSON, for scripts");
}
