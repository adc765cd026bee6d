import type { CheckedPolicies } from "./schemas.ts";

/** Spreads out jobs that failed together. */
const jitter = 0.1;

/** The wait before the next attempt, or null where there is none left. `failures` includes the one just made. */
export function retryDelayMs(retry: CheckedPolicies["retry"], failures: number): number | null {
  if (!retry || failures >= retry.attempts) return null;
  const delay = retry.delays[Math.min(failures, retry.delays.length) - 1]!;
  return Math.round(delay * (1 + jitter * Math.random()));
}
