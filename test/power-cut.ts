// A disk that promises only what was synced. Of any other write, each sector may or may not have arrived.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { basename, dirname, join } from "node:path";
import { onTestFinished, vi } from "vitest";

const sectorBytes = 4096;

interface Entry {
  name: string;
  inode: number;
  isFolder: boolean;
}

function entriesOf(folder: string): Entry[] {
  return fs.readdirSync(folder).map((name) => {
    const stats = fs.statSync(join(folder, name));
    return { name, inode: stats.ino, isFolder: stats.isDirectory() };
  });
}

export interface Disk {
  /** Writes to `target` what a cut at this moment might leave. */
  cut(target: string, hasArrived: () => boolean): void;
  stop(): void;
}

/** From now on it notes what is synced under `root`. */
export function watchDisk(root: string): Disk {
  const files = new Map<number, Buffer>();
  const folders = new Map<number, Entry[]>();

  const pathsByInode = (): Map<number, string> => {
    const paths = ["", ...fs.readdirSync(root, { recursive: true, encoding: "utf8" })].map((path) =>
      join(root, path),
    );
    return new Map(paths.map((path) => [fs.statSync(path).ino, path]));
  };
  let paths = pathsByInode();
  const spy = vi.spyOn(fs, "fsyncSync").mockImplementation((descriptor) => {
    const stats = fs.fstatSync(descriptor);
    const isAt = (path = ""): boolean => fs.statSync(path, { throwIfNoEntry: false })?.ino === stats.ino;
    if (!isAt(paths.get(stats.ino))) paths = pathsByInode();
    const path = paths.get(stats.ino);
    if (path && stats.isDirectory()) folders.set(stats.ino, entriesOf(path));
    if (!path || stats.isDirectory()) return;
    files.set(stats.ino, fs.readFileSync(path));
    // A new file's name is kept with it, as on ext4 and XFS. PostgreSQL counts on that.
    const [parent, name] = [fs.statSync(dirname(path)).ino, basename(path)];
    const others = (folders.get(parent) ?? []).filter((entry) => entry.name !== name);
    folders.set(parent, [...others, { name, inode: stats.ino, isFolder: false }]);
  });
  syncBuiltinESMExports();
  const stop = (): void => (spy.mockRestore(), syncBuiltinESMExports());
  onTestFinished(stop);

  const cut: Disk["cut"] = (target, hasArrived) => {
    const now = pathsByInode();
    function contentOf(inode: number): Buffer {
      const synced = files.get(inode) ?? Buffer.alloc(0);
      const path = now.get(inode);
      const written = path && fs.statSync(path).isFile() ? fs.readFileSync(path) : synced;
      const left = Buffer.alloc(hasArrived() ? written.length : synced.length);
      for (let at = 0; at < left.length; at += sectorBytes) {
        const source = hasArrived() ? written : synced;
        if (at < source.length) source.copy(left, at, at, at + sectorBytes);
      }
      return left;
    }
    function writeFolder(folder: string, inode: number): void {
      fs.mkdirSync(folder);
      for (const entry of folders.get(inode) ?? []) {
        if (entry.isFolder) writeFolder(join(folder, entry.name), entry.inode);
        else fs.writeFileSync(join(folder, entry.name), contentOf(entry.inode));
      }
    }
    writeFolder(target, fs.statSync(root).ino);
  };
  return { cut, stop };
}
