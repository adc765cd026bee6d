import { ensureLibrary } from "./lib/build.js";
import { ensurePackages } from "./lib/packages.js";

await ensurePackages();
await ensureLibrary();

const { createJiti } = await import("jiti");
await createJiti(import.meta.url).import("../e2e/soak/main.ts");
