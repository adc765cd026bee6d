import { afterAll, beforeAll } from "vitest";
import { jobsConfig, never } from "../support/jobs-config.ts";
import { startProduct, type Product } from "../support/product.ts";
import { createProject } from "../support/project.ts";
import { postgresEnv } from "../support/scoped.ts";

/** One server for a file's tests, filled in before the first. It declares the schedule `declared`. */
export function sharedProduct(): Product {
  const product = {} as Product;
  const project = createProject({
    ...jobsConfig,
    "tickbook.schedules.json": JSON.stringify({
      schedules: [{ name: "declared", cron: never, job: "echo" }],
    }),
  });
  beforeAll(async () => {
    Object.assign(product, await startProduct({ cwd: project.folder, env: await postgresEnv() }));
  });
  afterAll(async () => {
    await product.stop?.("SIGKILL");
    project.remove();
  });
  return product;
}
