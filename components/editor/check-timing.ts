import { checkTimeZone, Cron, type Timing } from "@/scheduler/cron/index";
import type { FieldError, TickbookError } from "@/scheduler/errors";
import type { Draft } from "@/server/actions/definitions";

export interface CheckedTiming {
  /** Null until both the expression and the zone are good. */
  timing: Timing | null;
  reading: string | null;
  errors: FieldError[];
}

/** Runs the scheduler's own parser on what has been typed so far. A blank expression is not yet an error. */
export function checkTiming(draft: Draft): CheckedTiming {
  const timing = { ...draft, timeZone: draft.timeZone.trim() || "UTC" };
  const errors: FieldError[] = [];
  function attempt<Value>(check: () => Value): Value | null {
    try {
      return check();
    } catch (error) {
      errors.push(...(error as TickbookError).errors);
      return null;
    }
  }
  const reading = draft.cron.trim() === "" ? null : attempt(() => Cron.parse(draft.cron, draft).describe());
  attempt(() => checkTimeZone(timing.timeZone));
  return { timing: reading !== null && errors.length === 0 ? timing : null, reading, errors };
}
