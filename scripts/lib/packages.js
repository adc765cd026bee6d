import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root, runOrExit } from "./run.js";

function packagesIn(lockFile) {
  const path = join(root, lockFile);
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")).packages : {};
}

/** Installs the locked packages of the checkout, or of a folder in it, unless they are all there. */
export async function ensurePackages(folder = ".") {
  const installed = packagesIn(join(folder, "node_modules/.package-lock.json"));
  const isComplete = Object.entries(packagesIn(join(folder, "package-lock.json"))).every(
    ([path, wanted]) =>
      !path || wanted.optional || wanted.devOptional || installed[path]?.version === wanted.version,
  );
  if (isComplete) return;
  console.error("Installing packages…");
  await runOrExit("npm", [
    "ci",
    "--prefix",
    folder,
    "--include=dev",
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
  ]);
}
