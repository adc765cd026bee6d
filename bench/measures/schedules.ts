import { contenders } from "../contenders/index.ts";
import { distantTick } from "../workloads/schedules.ts";
import type { Measure } from "./measure.ts";

const count = 10_000;

export const register: Measure = {
  name: "register",
  title: "Storing 10,000 schedules (Graphile Worker stores none)",
  contenders: ["tickbook", "pg-boss", "pg-boss-tuned"],
  once: ["pg-boss"],
  expectedMs: (arena, contender) => 1500 + contenders[contender].setUpMs * arena.sized(count),
  trial: (arena, contender) =>
    arena.withSeat(contender, ({ measure }) =>
      measure("store", { count: arena.sized(count), tick: distantTick() }),
    ),
};

export const idle: Measure = {
  name: "idle",
  title: "Idle with 10,000 schedules: the process's CPU time, and statements, in a minute",
  contenders: ["tickbook", "pg-boss", "pg-boss-tuned", "graphile", "graphile-tuned"],
  once: ["pg-boss", "pg-boss-tuned", "graphile-tuned"],
  together: true,
  expectedMs: (arena) => arena.sized(90_000),
  trial: (arena, contender) =>
    arena.withSeat(contender, async ({ prepare, measure }) => {
      const aim = {
        count: arena.sized(count),
        tick: distantTick(),
        minutesOnly: contenders[contender].minutesOnly,
      };
      await prepare("store", aim);
      return measure("idle", { ...aim, windowMs: arena.sized(60_000) });
    }),
};
