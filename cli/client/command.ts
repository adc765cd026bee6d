import { Command, Option } from "commander";
import { basePathIn } from "../../server/http/base-path.ts";
import type { Connection } from "./client.ts";

export interface ClientOptions extends Connection {
  json?: boolean;
}

/** `tickbook start` in the same folder reads the same variables. */
export function localUrl(): string {
  return `http://127.0.0.1:${process.env.PORT ?? 3000}${basePathIn(process.env)}`;
}

/** A command that works through a running server. */
export function clientCommand(name: string): Command {
  return new Command(name)
    .addOption(new Option("--url <url>", "the server's address").env("TICKBOOK_URL").default(localUrl()))
    .addOption(new Option("--token <token>", "an API token").env("TICKBOOK_TOKEN"))
    .option("--json", "print JSON, for scripts");
}
