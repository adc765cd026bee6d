// A timing as its own short text, for where a cron would stand.
import { exactly } from "./units.ts";

type Instant = Date | string;

export type Expressed =
  | { kind: "cron"; cron: string }
  | { kind: "every"; every: number }
  | { kind: "rrule"; rrule: string }
  | { kind: "at"; at: Instant[] }
  | { kind: "after"; after: string }
  | { kind: "manual" };

export function shortInstant(instant: Instant | number): string {
  return new Date(instant).toISOString().replace(/(:00)?\.000Z$/, "Z");
}

export function expressionOf(timing: Expressed): string {
  switch (timing.kind) {
    case "cron":
      return timing.cron;
    case "every":
      return `every ${exactly(timing.every).short}`;
    case "rrule":
      return timing.rrule.replace(/\s+/g, " ");
    case "at":
      return `at ${shortInstant(timing.at[0]!)}${timing.at.length > 1 ? ` and ${timing.at.length - 1} more` : ""}`;
    case "after":
      return `after ${timing.after}`;
    case "manual":
      return "manual";
  }
}
