import { ensurePackages } from "./lib/packages.js";

await ensurePackages();

const { createJiti } = await import("jiti");
await createJiti(import.meta.url).import("./test/main.ts");
