import { ensureBuild } from "./lib/build.js";
import { ensurePackages } from "./lib/packages.js";

await ensurePackages();
await ensureBuild();
