import type { DeclarationProblem } from "../../db/vocabulary.ts";
import type { JobType, Middleware } from "../jobs/job-type.ts";

/** An unchecked entry from a file, or what its reader already found wrong with it. */
export type PlacedEntry = { place: string; definition: unknown } | DeclarationProblem;

export interface Declarations {
  jobs?: readonly JobType[];
  /** Left as it is where it is not given. */
  middleware?: readonly Middleware[];
  schedules?: readonly unknown[];
  /** Declared after `schedules`, each with the place to name if it is bad. */
  placedSchedules?: readonly PlacedEntry[];
  calendars?: readonly unknown[];
  placedCalendars?: readonly PlacedEntry[];
}
