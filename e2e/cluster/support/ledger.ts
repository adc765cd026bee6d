import { groupedBy } from "../../../scheduler/batches.ts";
import type { JournalEntry } from "./journal.ts";
import type { LoadSchedule } from "./load.ts";
import { isLive, type EntryRow, type JobRow, type Reading } from "./reading.ts";
import { latestTick, ticksBetween } from "./ticks.ts";

/** Each tick that was due is one of run, skipped, lost and doubled. */
export interface Accounts {
  due: number;
  run: number;
  skipped: number;
  /** Each says which tick, and what is missing. */
  lost: string[];
  doubled: string[];
  /** Of the runs, those whose handler started again in a later attempt, as it may after a crash. */
  rerun: number;
}

interface Evidence {
  entries: EntryRow[];
  jobs: JobRow[];
  journal: JournalEntry[];
}

type Counted = Pick<LoadSchedule, "name" | "at" | "endAt" | "overlap" | "catchUp">;

function isDue({ at, endAt }: Counted, tick: number): boolean {
  return at ? [at].flat().some((instant) => +new Date(instant) === tick) : tick <= +new Date(endAt ?? tick);
}

function startsIn({ journal }: Evidence): JournalEntry[] {
  return journal.filter(({ event }) => event === "start");
}

function findDoubling(evidence: Evidence, { catchUp }: Counted): string | undefined {
  const { entries, jobs, journal } = evidence;
  const jobIds = new Set([...jobs.map(({ id }) => id), ...journal.map(({ jobId }) => jobId)]);
  const starts = startsIn(evidence);
  if (entries.length > 1) return `${entries.length} history entries`;
  if (jobIds.size > 1) return `${jobIds.size} jobs`;
  if (jobIds.size > 0 && entries[0]?.skippedCount && catchUp !== "all") return "both a job and a skip";
  if (new Set(starts.map(({ attempt }) => attempt)).size < starts.length) return "one attempt started twice";
}

function findLoss(
  { entries: [entry], jobs: [job], journal }: Evidence,
  schedule: Counted,
): string | undefined {
  if (!entry) return "no history entry";
  if (entry.skippedCount > 0) {
    const span = ticksBetween(+entry.first, +entry.last).length;
    if (entry.skippedCount !== span) return `a fold of ${span} that counts ${entry.skippedCount}`;
    if (schedule.catchUp !== "all") return;
  }
  if (job && isLive(job)) return `its job is still ${job.state}`;
  if (job?.state === "Failed" && !journal.some(({ event }) => event === "start")) {
    return "its job is Failed, and never ran";
  }
  if (schedule.overlap === "cancel" && job?.state !== "Completed") return;
  // A job whose nodes were all killed is Failed, for anyone to see.
  if (job?.state !== "Failed" && !journal.some(({ event }) => event === "end")) {
    return "its handler never finished";
  }
}

function byItsTick({ entries, jobs, journal }: Evidence): Map<number, Evidence> {
  const byTick = new Map<number, Evidence>();
  function at(tick: number): Evidence {
    if (!byTick.has(tick)) byTick.set(tick, { entries: [], jobs: [], journal: [] });
    return byTick.get(tick)!;
  }
  for (const entry of entries) {
    for (const tick of ticksBetween(+entry.first, +entry.last)) at(tick).entries.push(entry);
  }
  for (const job of jobs) at(+job.tick).jobs.push(job);
  for (const entry of journal) at(entry.tick).journal.push(entry);
  return byTick;
}

/**
 * Accounts for every tick of the load's schedules. What was due it works out by arithmetic, and holds against three
 * witnesses: the history, the jobs and the handlers' journal. It remembers each reading, so cleanup may run between them.
 */
export class Ledger {
  readonly #schedules: readonly Counted[];
  readonly #firstTick: number;
  // By each row's own identity, so that reading it twice is no doubling.
  readonly #entries = new Map<string, EntryRow>();
  readonly #jobs = new Map<string, JobRow>();

  /** The schedules must exist by `firstTick`. One that has earlier entries is accounted for from the first of them. */
  constructor(schedules: readonly Counted[], firstTick = latestTick() + 1000) {
    this.#schedules = schedules;
    this.#firstTick = firstTick;
  }

  get names(): string[] {
    return this.#schedules.map(({ name }) => name);
  }

  add({ entries, jobs }: Reading): void {
    const read = new Map(entries.map((entry) => [`${entry.name} ${entry.seq} ${+entry.first}`, entry]));
    const folds = groupedBy(
      entries.filter(({ skippedCount }) => skippedCount > 1),
      "name",
    );
    // A skip that has since been folded is accounted for by its fold.
    for (const [key, { name, first, last, skippedCount }] of this.#entries) {
      if (skippedCount === 0 || read.has(key)) continue;
      if (folds.get(name)?.some((fold) => fold.first <= first && last <= fold.last)) {
        this.#entries.delete(key);
      }
    }
    for (const [key, entry] of read) this.#entries.set(key, entry);
    const present = new Set(jobs.map(({ id }) => id));
    // Cleanup has taken these, so the state that was last seen is stale.
    for (const job of this.#jobs.values()) {
      if (!present.has(job.id) && job.state !== "Deleted") {
        this.#jobs.set(job.id, { ...job, state: "Deleted" });
      }
    }
    for (const job of jobs) this.#jobs.set(job.id, job);
  }

  close(lastTick: number, journal: JournalEntry[]): Accounts {
    const accounts: Accounts = { due: 0, run: 0, skipped: 0, lost: [], doubled: [], rerun: 0 };
    const entries = groupedBy([...this.#entries.values()], "name");
    const jobs = groupedBy([...this.#jobs.values()], "name");
    const notes = groupedBy(journal, "scheduleName");
    for (const schedule of this.#schedules) {
      const { name } = schedule;
      const byTick = byItsTick({
        entries: entries.get(name) ?? [],
        jobs: jobs.get(name) ?? [],
        journal: notes.get(name) ?? [],
      });
      const firstTick = [...byTick.keys()].reduce((a, b) => Math.min(a, b), this.#firstTick);
      for (const tick of ticksBetween(firstTick, lastTick)) {
        if (!isDue(schedule, tick) && !byTick.has(tick)) continue;
        const evidence = byTick.get(tick) ?? { entries: [], jobs: [], journal: [] };
        const [doubling, loss] = [
          isDue(schedule, tick) ? findDoubling(evidence, schedule) : "it is no tick",
          findLoss(evidence, schedule),
        ];
        const label = `${name} at ${new Date(tick).toISOString()}`;
        accounts.due++;
        if (doubling) accounts.doubled.push(`${label}: ${doubling}`);
        else if (loss) accounts.lost.push(`${label}: ${loss}`);
        else if (evidence.entries[0]!.skippedCount > 0 && schedule.catchUp !== "all") accounts.skipped++;
        else accounts.run++;
        if (!doubling && !loss && startsIn(evidence).length > 1) accounts.rerun++;
      }
    }
    return accounts;
  }
}
