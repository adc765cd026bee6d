import ms from "ms";
import { z } from "zod";

/** Milliseconds, or text such as `"30s"`, `"5m"` or `"1d"`. */
export type Duration = number | string;

const longestMs = ms("100y");

// `ms` would read "30" as milliseconds, where people usually mean seconds.
const textWithUnit = /^[\d.]{1,20} {0,9}[a-z]{1,20}$/i;

function toMilliseconds(duration: Duration): number | undefined {
  if (typeof duration === "number") return duration;
  return textWithUnit.test(duration.trim()) ? ms(duration.trim() as ms.StringValue) : undefined;
}

const advice = 'must be milliseconds, or text with a unit such as "30s", "5m" or "1d"';

export const durationSchema = z
  .union([z.number(), z.string()], { error: advice })
  .transform((duration, context): number => {
    const milliseconds = toMilliseconds(duration);
    if (milliseconds !== undefined && milliseconds >= 0 && milliseconds <= longestMs) {
      return Math.round(milliseconds);
    }
    context.addIssue(milliseconds === undefined ? advice : "must be between 0 and 100 years");
    return z.NEVER;
  });

export const positiveDurationSchema = durationSchema.refine((duration) => duration > 0, "must be above 0");

export function formatDuration(milliseconds: number): string {
  return ms(Math.round(milliseconds), { long: true });
}
