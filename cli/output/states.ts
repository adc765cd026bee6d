import type { JobState, TickOutcome } from "../../db/vocabulary.ts";
import type { Cell } from "./table.ts";
import type { Style } from "./text.ts";

const styleOfState: Record<JobState | "Skipped", Style> = {
  Scheduled: "cyan",
  Enqueued: "cyan",
  Processing: "blue",
  Completed: "green",
  Failed: "red",
  Deleted: "dim",
  Skipped: "yellow",
};

/** A run without a state was deleted before anything could record one. */
export function stateCell(state: JobState | "Skipped" | null, cleanedUp = false): Cell {
  if (state === null) return "Cleaned up";
  return { text: cleanedUp ? `${state} (cleaned up)` : state, style: styleOfState[state] };
}

const styleOfOutcome: Record<TickOutcome, Style> = {
  completed: "green",
  failed: "red",
  cancelled: "dim",
  live: "blue",
  skipped: "yellow",
};

export function outcomeCell(outcome: string): Cell {
  return { text: outcome, style: styleOfOutcome[outcome as TickOutcome] ?? "dim" };
}
