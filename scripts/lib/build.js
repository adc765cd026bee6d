import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { root, runOrExit } from "./run.js";

const sourceFolders = ["app", "cli", "components", "db", "public", "scheduler", "server"];
const sourceFileAtRoot = /^(package.*|tsconfig.*|(next|postcss)\.config\..*s|instrumentation\.ts|proxy\.ts)$/;
const stamp = join(root, ".next/sources.sha256");

function sourceFiles() {
  const nested = sourceFolders
    .filter((folder) => existsSync(join(root, folder)))
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true, withFileTypes: true }));
  const atRoot = readdirSync(root, { withFileTypes: true }).filter(({ name }) => sourceFileAtRoot.test(name));
  return [...nested, ...atRoot]
    .filter((entry) => entry.isFile() && !/\.(test\.tsx?|tsbuildinfo)$/.test(entry.name))
    .map((entry) => relative(root, join(entry.parentPath, entry.name)))
    .sort();
}

function fingerprint() {
  const hash = createHash("sha256");
  for (const file of sourceFiles()) hash.update(file).update(readFileSync(join(root, file)));
  return hash.digest("hex");
}

/** Compiles the library and the command into dist/, and the dashboard into .next/, unless both are current. */
export async function ensureBuild() {
  const sources = fingerprint();
  const isBuilt = existsSync(stamp) && existsSync(join(root, "dist"));
  if (isBuilt && readFileSync(stamp, "utf8") === sources) return;

  console.error("Building…");
  for (const path of [stamp, join(root, "dist")]) rmSync(path, { recursive: true, force: true });
  await Promise.all([
    runOrExit("tsc", ["--project", "tsconfig.build.json"]),
    runOrExit("next", ["build"], { env: { NODE_ENV: "production" } }),
  ]);
  writeFileSync(stamp, sources);
}
