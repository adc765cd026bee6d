// Vitest helpers whose folders and processes end with the test.
import { inject, onTestFinished } from "vitest";
import { createDatabase } from "../../test/postgres.ts";
import { spawnTickbook, type CommandOptions, type RunningCommand } from "./command.ts";
import { startProduct, type Product } from "./product.ts";
import { createProject, type Files } from "./project.ts";

export function projectFolder(files: Files = {}): string {
  const project = createProject(files);
  onTestFinished(project.remove);
  return project.folder;
}

export async function postgresEnv(): Promise<{ DATABASE_URL: string }> {
  return { DATABASE_URL: await createDatabase(inject("postgresUrl")) };
}

function killedAfterTest<Command extends RunningCommand>(command: Command): Command {
  onTestFinished(async () => void (await command.stop("SIGKILL")));
  return command;
}

export function tickbook(args: string[], options: CommandOptions): RunningCommand {
  return killedAfterTest(spawnTickbook(args, options));
}

export async function product(options: Parameters<typeof startProduct>[0]): Promise<Product> {
  return killedAfterTest(await startProduct(options));
}
