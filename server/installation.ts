import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** True under `npm run dev`; otherwise this is the compiled copy in dist/. */
export const runsFromSource = import.meta.url.endsWith(".ts");

/** Where package.json and the dashboard's build are. */
export const packageDir = fileURLToPath(new URL(runsFromSource ? ".." : "../..", import.meta.url));

export const version: string = JSON.parse(readFileSync(join(packageDir, "package.json"), "utf8")).version;
