import { setTimeout as sleep } from "node:timers/promises";

export const everySecond = "* * * * * *";

/** The database runs on this host, so this process's clock is the database's. */
export function latestTick(): number {
  return Math.floor(Date.now() / 1000) * 1000;
}

/** Both ends included. */
export function ticksBetween(first: number, last: number): number[] {
  return Array.from({ length: (last - first) / 1000 + 1 }, (_, index) => first + index * 1000);
}

/** Nodes idle for most of each second. A mishap is worth more while they plan, commit, claim and record. */
export function busyMoment(): Promise<void> {
  return sleep(latestTick() + 1000 + Math.random() * 60 - Date.now());
}
