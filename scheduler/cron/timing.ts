export type Dialect = "strict" | "extended";
export type DayMatch = "either" | "both";
export type RepeatedHour = "first" | "both";

/** The fields of a schedule that decide when it ticks. */
export interface Timing {
  cron: string;
  timeZone: string;
  dialect: Dialect;
  dayMatch: DayMatch;
  repeatedHour: RepeatedHour;
}

export const secondMs = 1000;
export const minuteMs = 60 * secondMs;
export const hourMs = 60 * minuteMs;
export const dayMs = 24 * hourMs;
