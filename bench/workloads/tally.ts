import { setTimeout as sleep } from "node:timers/promises";

/** The wall clock, to a fraction of a millisecond. */
export function now(): number {
  return performance.timeOrigin + performance.now();
}

/** Notes when each job's handler started, and whether it did so exactly once. */
export class Tally {
  readonly startedAt: Float64Array;
  started = 0;
  #strays = 0;
  #awaited: { count: number; resolve(): void } | undefined;

  constructor(count: number) {
    this.startedAt = new Float64Array(count);
  }

  readonly onStart = (key: number): void => {
    if (this.startedAt[key] !== 0) return void this.#strays++;
    this.startedAt[key] = now();
    if (++this.started === this.#awaited?.count) this.#awaited.resolve();
  };

  get fault(): string | undefined {
    return this.#strays > 0 ? `${this.#strays} runs too many` : undefined;
  }

  /** Tells whether that many had started by the deadline. */
  async reach(count: number, deadline: number): Promise<boolean> {
    if (this.started >= count) return true;
    const timer = new AbortController();
    await Promise.race([
      new Promise<void>((resolve) => (this.#awaited = { count, resolve })),
      sleep(Math.max(deadline - now(), 0), undefined, { signal: timer.signal }),
    ]);
    timer.abort();
    return this.started >= count;
  }
}
