import { setTimeout as sleep } from "node:timers/promises";

/** Under the 5 s after which the worker abandons an aborted handler. */
export const graceMs = 3000;
const checkEveryMs = 50;

/** False once the group is gone. */
export function signalGroup(leader: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-leader, signal);
  } catch {
    return false;
  }
}

/** Asks every process of a group to end, and kills those that outstay the grace. */
export async function endProcessGroup(leader: number): Promise<void> {
  signalGroup(leader, "SIGTERM");
  const deadline = performance.now() + graceMs;
  while (signalGroup(leader, 0)) {
    if (performance.now() >= deadline) return void signalGroup(leader, "SIGKILL");
    await sleep(checkEveryMs);
  }
}
