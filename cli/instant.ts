import { durationSchema } from "../scheduler/duration.ts";
import { TickbookError } from "../scheduler/errors.ts";
import { instantSchema } from "../scheduler/fields.ts";

/** Reads an option that is an instant, or a duration from now. */
export function readInstant(option: string, text: string): Date {
  const fromNow = durationSchema.safeParse(text).data;
  const instant = fromNow === undefined ? instantSchema.safeParse(text).data : new Date(Date.now() + fromNow);
  if (instant) return instant;
  throw new TickbookError(
    "invalid_input",
    `${option} must be a duration such as 2h, or an instant with its offset, such as 2030-01-31T06:00Z.`,
  );
}
