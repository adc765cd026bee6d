import { basename, dirname, extname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { createJiti } from "jiti";
import type { TickbookConfig } from "../../scheduler/config.ts";
import { messageOf, TickbookError } from "../../scheduler/errors.ts";
import { isObject } from "./file-entry.ts";

/** One of our own entry points: compiled where this file is, and otherwise the source. */
function ownEntry(folder: string): string {
  const here = fileURLToPath(import.meta.url);
  return join(dirname(here), "../..", folder, `index${extname(here)}`);
}

/** The innermost line of the user's own code in an error's stack, such as ` (jobs/digest.ts:3)`. */
function whereThrown(error: unknown, directory: string): string {
  const frames =
    (error instanceof Error && error.stack?.matchAll(/^ +at .*?(\/[^()]+):(\d+):\d+\)?$/gm)) || [];
  for (const [, file = "", line] of frames) {
    const path = relative(directory, file.replace(/^\/+/, "/"));
    if (!path.startsWith("..") && !path.includes("node_modules")) return ` (${path}:${line})`;
  }
  return "";
}

export async function importConfig(path: string): Promise<TickbookConfig> {
  const jiti = createJiti(path, {
    // With npx or a global install, the user's folder has no `tickbook` to resolve.
    alias: { "tickbook/testing": ownEntry("scheduler/testing"), tickbook: ownEntry("scheduler") },
    // These three let jobs import the code of a Next.js app.
    tsconfigPaths: true,
    jsx: { runtime: "automatic" },
    virtualModules: { "server-only": {} },
  });
  const label = basename(path);
  let config: unknown;
  try {
    const exported = await jiti.import<{ default?: unknown; __esModule?: boolean }>(path);
    // jiti answers `default` with the whole module where there is none, which only CommonJS means.
    config = await (exported.__esModule && !("default" in exported) ? undefined : exported.default);
  } catch (error) {
    const cause = messageOf(error).replace(/\nRequire stack:\n- (.*)[^]*/, ", imported by $1");
    const message = `Cannot load ${label}${whereThrown(error, dirname(path))}: ${cause.replace(/\s*\n\s*/g, " ")}`;
    throw new TickbookError("invalid_config", message, { cause: error });
  }
  if (!isObject(config)) {
    throw new TickbookError("invalid_config", `${label} must end with: export default defineConfig({ … })`);
  }
  for (const key of ["jobs", "schedules"]) {
    if (config[key] === undefined || Array.isArray(config[key])) continue;
    throw new TickbookError("invalid_config", `${label}: ${key} must be an array.`);
  }
  return config;
}
