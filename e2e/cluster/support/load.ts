import type { ScheduleDefinition } from "../../../scheduler/index.ts";
import { everySecond } from "./ticks.ts";

/** Between them they reach every outcome of a tick, and always have a job running for a kill to catch. */
const kinds = [
  { kind: "every-tick", share: 15, job: "quick", overlap: "allow" },
  { kind: "no-overlap", share: 1, job: "quick" },
  { kind: "slow", share: 1, job: "slow" },
  { kind: "strict", share: 1, job: "quick", overlap: "allow", grace: "1s" },
  { kind: "coalescing", share: 1, job: "quick", catchUp: "coalesce", grace: "1s" },
  { kind: "disabled", share: 1, job: "quick", enabled: false },
] as const;

/** Twenty every-second schedules for each unit of `scale`. */
export function steadyLoad(scale: number): (ScheduleDefinition<string> & { name: string })[] {
  return kinds.flatMap(({ kind, share, ...definition }) =>
    Array.from({ length: share * scale }, (_, index) => ({
      name: `${kind}/${index + 1}`,
      cron: everySecond,
      ...definition,
    })),
  );
}
