// Next.js writes its base path into the build. Ours is built with a placeholder, which is then cut out, so that it serves
// the root as it is. The places of the cuts are kept, and for any other base path a copy gets it written there.
import {
  lutimes,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { messageOf, TickbookError } from "../../scheduler/errors.ts";
import { dayMs } from "../../scheduler/timing/units.ts";
import { packageDir } from "../installation.ts";

const isServed = /^(BUILD_ID|server|static|.*\.json)$/;

function writeCopy(folder: string, basePath: string): void {
  const [from, to] = [join(packageDir, ".next"), join(folder, ".next")];
  const copied = [
    ...["package.json", "next.config.ts", "public"],
    ...readdirSync(from).flatMap((name) => (isServed.test(name) ? join(".next", name) : [])),
  ];
  // Written afresh, since a copy would be as read-only as the installed files may be.
  for (const path of copied) copyWritable(join(packageDir, path), join(folder, path));
  const nextFolder = dirname(createRequire(import.meta.url).resolve("next/package.json"));
  symlinkSync(dirname(nextFolder), join(folder, "node_modules"), "junction");

  const cuts: Record<string, number[]> = JSON.parse(readFileSync(join(from, "base-path-cuts.json"), "utf8"));
  for (const [file, places] of Object.entries(cuts)) {
    const text = readFileSync(join(from, file), "utf8");
    writeFileSync(
      join(to, file),
      [0, ...places].map((start, index) => text.slice(start, places[index])).join(basePath),
    );
  }
}

function copyWritable(from: string, to: string): void {
  const found = statSync(from, { throwIfNoEntry: false });
  if (found?.isDirectory()) {
    return readdirSync(from).forEach((name) => copyWritable(join(from, name), join(to, name)));
  }
  if (!found || /\.(map|nft\.json)$/.test(from)) return;
  mkdirSync(dirname(to), { recursive: true });
  writeFileSync(to, readFileSync(from));
}

/** Hosts clear out temporary files that have not been touched for some days, and pages are loaded only when asked for. */
function keepFresh(folder: string): void {
  const entries = readdirSync(join(folder, ".next"), { recursive: true, encoding: "utf8" }).map((path) =>
    join(".next", path),
  );
  const touch = (): void => {
    for (const path of [".", "node_modules", ...entries]) {
      lutimes(join(folder, path), new Date(), new Date(), () => {});
    }
  };
  setInterval(touch, dayMs / 2).unref();
}

/** The folder that Next.js is to serve. */
export function buildFor(basePath: string): string {
  if (basePath === "") return packageDir;
  try {
    const folder = mkdtempSync(join(tmpdir(), "tickbook-"));
    process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
    writeCopy(folder, basePath);
    keepFresh(folder);
    return folder;
  } catch (error) {
    const message = `A base path needs a temporary folder that can be written. Set TMPDIR to one. ${messageOf(error)}`;
    throw new TickbookError("invalid_config", message, { cause: error });
  }
}
