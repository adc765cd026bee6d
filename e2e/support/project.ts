import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

export const checkout = join(import.meta.dirname, "../..");

export type Files = Record<string, string>;

export function writeFiles(folder: string, files: Files): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

export interface Project {
  folder: string;
  remove: () => void;
}

/** A user's folder outside the checkout. */
export function createProject(files: Files = {}): Project {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "tickbook-project-")));
  writeFiles(folder, files);
  return { folder, remove: () => rmSync(folder, { recursive: true, force: true }) };
}
