import { defineConfig, defineJob } from "tickbook";
import { setTimeout as sleep } from "node:timers/promises";

// It is slow enough for a backfill to be seen under way.
export default defineConfig({ jobs: [defineJob({ name: "invoice-customers", run: () => sleep(100) })] });
