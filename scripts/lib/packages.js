import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root, runOrExit } from "./run.js";

function packagesIn(lockFile) {
  const path = join(root, lockFile);
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")).packages : {};
}

/** Installs the locked packages, unless they are all there. */
export async function ensurePackages() {
  const installed = packagesIn("node_modules/.package-lock.json");
  const isComplete = Object.entries(packagesIn("package-lock.json")).every(
    ([path, wanted]) =>
      !path || wanted.optional || wanted.devOptional || installed[path]?.version === wanted.version,
  );
  if (isComplete) return;
  console.error("Installing packages…");
  await runOrExit("npm", ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"]);
}
