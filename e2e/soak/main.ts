import { availableParallelism } from "node:os";
import { Command, InvalidArgumentError, Option } from "commander";
import { steadyLoad } from "../cluster/support/load.ts";
import { startEmbeddedRig } from "./embedded-rig.ts";
import { startPostgresRig } from "./postgres-rig.ts";
import { isSound, printReport } from "./report.ts";
import { soak } from "./soak.ts";

const rigs = { postgres: startPostgresRig, embedded: startEmbeddedRig };

function parseMinutes(text: string): number {
  if (Number(text) >= 0.5 && Number(text) <= 60) return Number(text);
  throw new InvalidArgumentError("It must be from 0.5 to 60.");
}

function parseScale(text: string): number {
  if (/^[1-9]\d?$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number from 1 to 99.");
}

const { minutes, scale, database } = new Command("npm run soak --")
  .description(
    "Runs nodes under a steady load, with kills, freezes, outages and lost replies, and accounts for every tick.",
  )
  .option("-m, --minutes <count>", "how long to run on each database", parseMinutes, 10)
  .option("-s, --scale <count>", "how many schedules of each kind", parseScale, 5)
  .addOption(new Option("-d, --database <kind>", "run on this one alone").choices(Object.keys(rigs)))
  .parse()
  .opts<{ minutes: number; scale: number; database?: keyof typeof rigs }>();

// Ctrl-C ends the run by its usual way out, which deletes the databases.
const interruption = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => interruption.abort());

console.log(`Node ${process.versions.node}, ${availableParallelism()} cores`);
try {
  for (const startRig of database ? [rigs[database]] : Object.values(rigs)) {
    const schedules = steadyLoad(scale);
    const rig = await startRig(schedules);
    const result = await soak(rig, schedules, minutes * 60_000, interruption.signal).finally(rig.close);
    printReport(result);
    if (!isSound(result)) process.exitCode = 1;
  }
} catch (error) {
  console.error(interruption.signal.aborted ? "Interrupted." : error);
  process.exitCode = 1;
}
