export type Cancel = () => void;

/** Nodes measure only durations. What time it is, the database says. */
export interface Clock {
  elapsedMs(): number;
  after(delayMs: number, callback: () => void): Cancel;
  /** A loop's sleep: until its work is due, or until it is time to look anyway. */
  rest(dueMs: number | null, pollMs: number, callback: () => void): Cancel;
}

// A longer delay overflows setTimeout, which then fires at once.
const longestTimerMs = 2 ** 31 - 1;

function after(delayMs: number, callback: () => void): Cancel {
  let timer: NodeJS.Timeout;
  function wait(remainingMs: number): void {
    timer =
      remainingMs > longestTimerMs
        ? setTimeout(wait, longestTimerMs, remainingMs - longestTimerMs)
        : setTimeout(callback, remainingMs);
  }
  wait(delayMs);
  return () => clearTimeout(timer);
}

export const realClock: Clock = {
  elapsedMs: () => performance.now(),
  after,
  rest: (dueMs, pollMs, callback) => after(Math.min(dueMs ?? pollMs, pollMs), callback),
};

/** Waits for the promise, but for no longer than the limit in real time. */
export async function waitAtMost(limitMs: number, promise: Promise<unknown>): Promise<void> {
  let cancel: Cancel | undefined;
  await Promise.race([promise, new Promise<void>((resolve) => (cancel = after(limitMs, resolve)))]);
  cancel?.();
}
