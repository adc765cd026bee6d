import { closeSync, fsyncSync, openSync, readdirSync } from "node:fs";
import { join } from "node:path";

/** Returns once the file, or the folder's list of names, is on the disk itself. */
export function sync(path: string, isFolder: boolean): void {
  // Windows cannot open a folder, and syncs only a file that is open for writing.
  if (isFolder && process.platform === "win32") return;
  const descriptor = openSync(path, isFolder ? "r" : "r+");
  try {
    fsyncSync(descriptor);
  } catch (error) {
    // Some file systems have no way to sync a folder. PostgreSQL lets that pass too.
    if (!isFolder || Object(error).code !== "EINVAL") throw error;
  } finally {
    closeSync(descriptor);
  }
}

/** Visits each file and folder in the folder, and then the folder itself. */
export function walk(folder: string, visit: (path: string, isFolder: boolean) => void): void {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) walk(path, visit);
    else if (entry.isFile()) visit(path, false);
  }
  visit(folder, true);
}
