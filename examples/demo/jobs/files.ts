// These jobs only read, and only from the checkout that they are in.
import { createHash } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { defineJob } from "tickbook";
import { z } from "zod";

const checkout = new URL("../../../", import.meta.url);
const lockfile = new URL("package-lock.json", checkout);
const folderSchema = z.enum(["app", "cli", "components", "db", "scheduler", "server"]);

async function sourcesIn(folder: string): Promise<string[]> {
  const names = await readdir(new URL(folder, checkout), { recursive: true });
  return names.filter((name) => /\.tsx?$/.test(name)).map((name) => `${folder}/${name}`);
}

export const countLines = defineJob({
  name: "count-lines",
  input: z.object({ folders: z.array(folderSchema) }),
  async run({ input, log }) {
    const lines: Record<string, number> = {};
    for (const folder of input.folders) {
      const paths = await sourcesIn(folder);
      const texts = await Promise.all(paths.map((path) => readFile(new URL(path, checkout), "utf8")));
      lines[folder] = texts.join("").split("\n").length - 1;
      log.info(`${folder}: ${lines[folder]} lines in ${paths.length} files`);
    }
    return lines;
  },
});

export const verifyChecksums = defineJob({
  name: "verify-checksums",
  input: z.object({ folder: folderSchema, seconds: z.number().min(0).max(600) }),
  /** Spreads its reading over `seconds`, as a scan that spares the disk would. */
  async run({ input, log, signal }) {
    const paths = await sourcesIn(input.folder);
    const overall = createHash("sha256");
    for (const path of paths) {
      const bytes = await readFile(new URL(path, checkout));
      overall.update(bytes);
      log.info(createHash("sha256").update(bytes).digest("hex").slice(0, 12), path);
      await sleep((input.seconds * 1000) / paths.length, undefined, { signal });
    }
    return { files: paths.length, sha256: overall.digest("hex") };
  },
});

export const compressLockfile = defineJob({
  name: "compress-lockfile",
  mutex: {},
  async run({ log }) {
    const original = await readFile(lockfile);
    const compressed = await promisify(gzip)(original, { level: 9 });
    log.info(`Compressed ${original.length} bytes to ${compressed.length}`);
    return { bytes: original.length, compressedBytes: compressed.length };
  },
});

export const auditLicences = defineJob({
  name: "audit-licences",
  retry: { attempts: 3 },
  async run({ log }) {
    const lock: { packages: Record<string, { license?: string }> } = JSON.parse(
      await readFile(lockfile, "utf8"),
    );
    const counts: Record<string, number> = {};
    for (const [path, { license = "none stated" }] of Object.entries(lock.packages)) {
      if (license.includes("GPL")) log.warn(`${path} is under ${license}`);
      counts[license] = (counts[license] ?? 0) + 1;
    }
    log.info(`Checked ${Object.keys(lock.packages).length} packages`);
    return counts;
  },
});

export const importOrders = defineJob({
  name: "import-orders",
  input: z.object({ file: z.string().regex(/^[\w-]+\.csv$/) }),
  async run({ input, log }) {
    const text = await readFile(new URL(`../${input.file}`, import.meta.url), "utf8");
    const rows = text.trim().split(/\r?\n/).slice(1);
    log.info(`Reading ${rows.length} orders from ${input.file}`);
    for (const [index, row] of rows.entries()) {
      const [order, item, quantity = ""] = row.split(",");
      if (!/^\d+$/.test(quantity)) {
        throw new Error(`${input.file}, line ${index + 2}: the quantity "${quantity}" is not a number`);
      }
      log.info(`Order ${order}: ${quantity} × ${item}`);
    }
    return { orders: rows.length };
  },
});
