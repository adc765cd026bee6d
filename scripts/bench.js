import { ensurePackages } from "./lib/packages.js";

// The peers need this Node, which also runs the benchmark's TypeScript as it is.
if (process.versions.node.localeCompare("22.18.0", "en", { numeric: true }) < 0) {
  console.error(
    `The benchmark needs Node 22.18 or later, as pg-boss and Graphile Worker do, and this is ${process.versions.node}.`,
  );
  process.exit(1);
}

await ensurePackages();
await ensurePackages("bench");
await import("../bench/main.ts");
