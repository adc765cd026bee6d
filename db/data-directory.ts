import {
  chmodSync,
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  rmSync,
  statfsSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { DatabaseError } from "./connection.ts";
import { sync, walk } from "./disk.ts";

/** PostgreSQL's files change format with each major version, so raising this needs a tested conversion. */
export const embeddedMajorVersion = "19";

export interface DataDirectory {
  databasePath: string;
  /** To be called once the database has opened. */
  markInitialised(): void;
  /** Whether the disk can take what a start may write. */
  hasRoom(): boolean;
  release(): void;
}

/** Two segments of PostgreSQL's log. */
const neededBytes = 32 * 2 ** 20;

async function loadTryLock(): Promise<(descriptor: number) => boolean> {
  try {
    return (await import("fs-native-extensions")).tryLock;
  } catch (cause) {
    throw new DatabaseError(
      "The embedded database cannot lock its directory on this system: fs-native-extensions has no build for it, " +
        "as for Alpine and others that use musl. Use a system with glibc, such as Debian, or set DATABASE_URL.",
      { cause },
    );
  }
}

/** PGlite makes its files writable by all, whatever the umask. */
function makePrivate(path: string, isFolder: boolean): void {
  try {
    chmodSync(path, isFolder ? 0o700 : 0o600);
  } catch {
    // It is another user's, or its file system has no modes.
  }
}

/** PGlite takes no lock of its own. The operating system releases this one when the process dies. */
async function lock(directory: string): Promise<number> {
  const tryLock = await loadTryLock();
  let descriptor: number;
  try {
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    descriptor = openSync(join(directory, "lock"), "a+", 0o600);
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

export async function takeDataDirectory(path: string): Promise<DataDirectory> {
  const directory = resolve(path);
  const isNew = !existsSync(directory);
  const descriptor = await lock(directory);
  const databasePath = join(directory, "database");
  const versionFile = join(databasePath, "PG_VERSION");

  // A first start that was killed leaves half a database, which has never held data.
  const unfinishedMark = join(directory, "initialising");
  if (existsSync(unfinishedMark)) rmSync(databasePath, { recursive: true, force: true });
  if (!existsSync(databasePath)) {
    writeFileSync(unfinishedMark, "");
    sync(directory, true);
  }

  const version = existsSync(versionFile) ? readFileSync(versionFile, "utf8").trim() : embeddedMajorVersion;
  if (version !== embeddedMajorVersion) {
    closeSync(descriptor);
    throw new DatabaseError(
      `${directory} was written by PostgreSQL ${version}, and this Tickbook embeds ${embeddedMajorVersion}. ` +
        "Run the Tickbook version that wrote it, or a later one.",
    );
  }

  // The directory itself may be someone's shared folder, so its mode is left alone.
  mkdirSync(databasePath, { recursive: true, mode: 0o700 });
  return {
    databasePath,
    markInitialised() {
      walk(databasePath, makePrivate);
      // PostgreSQL syncs what it changes. Its first files, and those of a copy or an earlier release, never were.
      walk(databasePath, sync);
      rmSync(unfinishedMark, { force: true });
      sync(directory, true);
      if (isNew) sync(dirname(directory), true);
    },
    hasRoom() {
      const { bavail, bsize } = statfsSync(directory);
      return bavail * bsize >= neededBytes;
    },
    release: () => closeSync(descriptor),
  };
}
