import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { DatabaseError } from "./connection.ts";
import { sync, walk } from "./disk.ts";

/** Makes `target`, an absolute path, a data directory. It has that name only once it is whole and on the disk. */
export function writeBackup(databasePath: string, target: string): void {
  if (existsSync(target)) throw new DatabaseError(`${target} exists. Name a new folder for the backup.`);
  if (target.startsWith(dirname(databasePath) + sep)) {
    throw new DatabaseError(`${target} is inside the data directory. Name a folder outside it.`);
  }
  let draft: string | undefined;
  try {
    mkdirSync(dirname(target), { recursive: true });
    draft = mkdtempSync(`${target}.unfinished-`);
    cpSync(databasePath, join(draft, "database"), { recursive: true });
    walk(draft, sync);
    renameSync(draft, target);
    sync(dirname(target), true);
  } catch (cause) {
    if (draft) rmSync(draft, { recursive: true, force: true });
    throw new DatabaseError(`Cannot write the backup to ${target}: ${(cause as Error).message}.`, { cause });
  }
}
