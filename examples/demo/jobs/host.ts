import { statfs } from "node:fs/promises";
import { freemem, loadavg, totalmem } from "node:os";
import { defineJob } from "tickbook";
import { z } from "zod";

const megabytes = (bytes: number): number => Math.round(bytes / 2 ** 20);

export const checkMemory = defineJob({
  name: "check-memory",
  queue: "monitoring",
  run({ log }) {
    const processMb = megabytes(process.memoryUsage.rss());
    log.info(`This process holds ${processMb} MB`);
    log.info(`The host has ${megabytes(freemem())} of ${megabytes(totalmem())} MB free`);
    return { processMb, freeMb: megabytes(freemem()), load: loadavg()[0] };
  },
});

export const checkDisk = defineJob({
  name: "check-disk",
  queue: "monitoring",
  input: z.object({ warnBelowPercent: z.number().min(0).max(100) }),
  timeout: { after: "10s" },
  async run({ input, log }) {
    const { bavail, blocks, bsize } = await statfs(".");
    const freePercent = Math.round((100 * bavail) / blocks);
    log[freePercent < input.warnBelowPercent ? "warn" : "info"](`${freePercent}% of the disk is free`);
    return { freePercent, freeMb: megabytes(bavail * bsize) };
  },
});
