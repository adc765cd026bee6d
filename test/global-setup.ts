import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { startPostgres } from "./postgres.ts";

declare module "vitest" {
  interface ProvidedContext {
    /** A superuser's URL on a server that all test files share. Each makes its own database there. */
    postgresUrl: string;
    /** Where the first test file that needs the package installs it. */
    installFolder: string;
  }
}

export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  const server = await startPostgres();
  project.provide("postgresUrl", server.url);
  const installFolder = await realpath(await mkdtemp(join(tmpdir(), "tickbook-installed-")));
  project.provide("installFolder", installFolder);
  return async () => {
    await Promise.all([server.stop(), rm(installFolder, { recursive: true, force: true })]);
  };
}
