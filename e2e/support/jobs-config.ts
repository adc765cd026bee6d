import type { Product } from "./product.ts";

/** A config's text, with a job type for each thing that tests of the server need a handler to do. */
export const jobsConfig = `
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { defineConfig, defineJob } from "tickbook";

export default defineConfig({
  jobs: [
    defineJob({ name: "echo", run: ({ input, log }) => (log.info("one"), log.warn("two"), input) }),
    defineJob({ name: "env", run: ({ input }) => process.env[input] }),
    defineJob({ name: "fail", run() { throw new Error("Broken on purpose"); } }),
    defineJob({
      name: "wait-for-file",
      async run({ input, signal }) {
        while (!existsSync(input)) await sleep(20, undefined, { signal });
      },
    }),
    defineJob({
      name: "stray",
      run() {
        Promise.reject(new Error("Stray rejection " + process.env.API_TOKEN));
        setTimeout(() => { throw new Error("Stray exception " + process.env.API_TOKEN); });
      },
    }),
    defineJob({
      name: "fetch-twice",
      async run({ input }) {
        const read = async () => (await fetch(input)).text();
        return [await read(), await read()];
      },
    }),
  ],
});
`;

export const never = "0 0 31 4 *";

export async function enqueue(product: Product, job: string, input?: unknown): Promise<string> {
  const { status, body } = await product.api("POST", "jobs", { job, input });
  if (status !== 200) throw new Error(`Enqueueing answered ${status}: ${body.detail}`);
  return body.jobId;
}

/** For `expect.poll`. */
export function jobOn(product: Product, jobId: string): () => Promise<unknown> {
  return async () => (await product.api("GET", `jobs/${jobId}`)).body;
}
