import type { Claim } from "../../../db/queries/jobs/leases.ts";
import { storeProgress } from "../../../db/queries/jobs/running.ts";
import type { JobProgress } from "../../../db/vocabulary.ts";
import type { Cancel } from "../../runtime/clock.ts";
import type { Context } from "../../runtime/context.ts";
import { storableText } from "../storable-text.ts";

const delayMs = 500;
const longestMessageBytes = 1000;

/** Stores each attempt's newest report, however often it makes one. */
export class ProgressStore {
  readonly #context: Context;
  readonly #wake: () => void;
  readonly #unstored = new Map<Claim, JobProgress>();
  #cancelTimer: Cancel | undefined;

  /** `wake` asks for a call of `store`. */
  constructor(context: Context, wake: () => void) {
    this.#context = context;
    this.#wake = wake;
  }

  add(job: Claim, progress: JobProgress): void {
    this.#unstored.set(job, progress);
    this.#cancelTimer ??= this.#context.clock.after(delayMs, this.#wake);
  }

  /** Safe to repeat after a failure. */
  async store(): Promise<void> {
    this.#cancelTimer?.();
    this.#cancelTimer = undefined;
    if (this.#unstored.size === 0) return;
    const reports = [...this.#unstored];
    await storeProgress(
      this.#context.database,
      reports.map(([{ id, claim }, { fraction, message }]) => ({
        id,
        claim,
        progress: JSON.stringify({
          claim,
          fraction,
          message: message && storableText(message, longestMessageBytes),
        }),
      })),
    );
    for (const [job, progress] of reports) {
      if (this.#unstored.get(job) === progress) this.#unstored.delete(job);
    }
  }
}
