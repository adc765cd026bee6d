import type { Cancel, Clock } from "../runtime/clock.ts";

interface Timer {
  /** Null for a loop that has no work in sight. */
  dueAt: number | null;
  /** When a loop would look again anyway. Time does not stop for that, or a year would be two million stops. */
  pollAt: number;
  callback: () => void;
}

export class VirtualClock implements Clock {
  #now: number;
  readonly #timers = new Set<Timer>();

  constructor(now: Date) {
    this.#now = now.getTime();
  }

  readonly now = (): Date => new Date(this.#now);

  elapsedMs(): number {
    return this.#now;
  }

  after(delayMs: number, callback: () => void): Cancel {
    return this.rest(delayMs, Infinity, callback);
  }

  rest(dueMs: number | null, pollMs: number, callback: () => void): Cancel {
    const timer = {
      dueAt: dueMs === null ? null : this.#now + Math.ceil(dueMs),
      pollAt: this.#now + pollMs,
      callback,
    };
    this.#timers.add(timer);
    return () => this.#timers.delete(timer);
  }

  /** When the next work is due, or infinity. */
  nextStop(): number {
    return [...this.#timers].reduce((earliest, { dueAt }) => Math.min(earliest, dueAt ?? Infinity), Infinity);
  }

  /** Fires the timers that are due by then; with `polls`, also the loops that would have looked again. */
  moveTo(time: number, { polls }: { polls: boolean }): void {
    this.#now = Math.max(this.#now, time);
    for (const timer of [...this.#timers]) {
      const isDue = (timer.dueAt ?? Infinity) <= this.#now || (polls && timer.pollAt <= this.#now);
      if (isDue && this.#timers.delete(timer)) timer.callback();
    }
  }
}
