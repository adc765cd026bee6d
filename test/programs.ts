import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";

/** Package managers keep PostgreSQL's server off the PATH, in a folder for each version. */
function versionedFolders(parent: string, prefix = ""): string[] {
  if (!existsSync(parent)) return [];
  return readdirSync(parent)
    .filter((name) => name.startsWith(prefix))
    .sort((a, b) => b.localeCompare(a, "en", { numeric: true }))
    .map((name) => join(parent, name, "bin"));
}

/** The path of the first of these programs that is installed. */
export function findProgram(...names: string[]): string | undefined {
  const folders = [
    ...(process.env.PATH ?? "").split(delimiter),
    "/usr/sbin",
    ...versionedFolders("/usr/lib/postgresql"),
    ...versionedFolders("/usr", "pgsql-"),
    ...versionedFolders("/opt/homebrew/opt", "postgresql"),
    ...versionedFolders("/usr/local/opt", "postgresql"),
  ];
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

export function requireProgram(name: string): string {
  const path = findProgram(name);
  if (!path) throw new Error(`${name} is not installed. \`npm test\` installs it, or says how to.`);
  return path;
}

/** Spawn options for servers that refuse to run as root. Empty for any other user. */
export function unprivilegedUser(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const idOfNobody = (flag: string): number => Number(execFileSync("id", [flag, "nobody"]));
  return { uid: idOfNobody("-u"), gid: idOfNobody("-g") };
}

/** An installed browser. Where there is none, Playwright uses its own download. */
export function findChromium(): string | undefined {
  return process.env.CHROMIUM_PATH || findProgram("chromium-headless-shell", "chromium", "google-chrome");
}
