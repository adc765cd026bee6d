import { closeSync, existsSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { tryLock } from "fs-native-extensions";
import { DatabaseError } from "./connection.ts";

/** PostgreSQL's files change format with each major version, so raising this needs a tested conversion. */
export const embeddedMajorVersion = "19";

export interface DataDirectory {
  databasePath: string;
  /** To be called once the database has opened. */
  markInitialised(): void;
  release(): void;
}

/** PGlite takes no lock of its own. The operating system releases this one when the process dies. */
function lock(directory: string): number {
  let descriptor: number;
  try {
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    descriptor = openSync(join(directory, "lock"), "a+");
  } catch (error) {
    throw new DatabaseError(`Cannot use ${directory} as the data directory: ${(error as Error).message}.`);
  }
  if (tryLock(descriptor)) return descriptor;
  closeSync(descriptor);
  throw new DataDirectoryLockedError(
    `The data directory ${directory} is locked by another Tickbook process. ` +
      "Stop that process, choose another directory, or use PostgreSQL to run several nodes.",
  );
}

class DataDirectoryLockedError extends DatabaseError {
  readonly code = "locked";
}

export function takeDataDirectory(path: string): DataDirectory {
  const directory = resolve(path);
  const descriptor = lock(directory);
  const databasePath = join(directory, "database");
  const versionFile = join(databasePath, "PG_VERSION");

  // A first start that was killed leaves half a database, which has never held data.
  const unfinishedMark = join(directory, "initialising");
  if (existsSync(unfinishedMark)) rmSync(databasePath, { recursive: true, force: true });
  if (!existsSync(databasePath)) writeFileSync(unfinishedMark, "");

  const version = existsSync(versionFile) ? readFileSync(versionFile, "utf8").trim() : embeddedMajorVersion;
  if (version !== embeddedMajorVersion) {
    closeSync(descriptor);
    throw new DatabaseError(
      `${directory} was written by PostgreSQL ${version}, and this Tickbook embeds ${embeddedMajorVersion}. ` +
        "Run the Tickbook version that wrote it, or a later one.",
    );
  }

  return {
    databasePath,
    markInitialised: () => rmSync(unfinishedMark, { force: true }),
    release: () => closeSync(descriptor),
  };
}
