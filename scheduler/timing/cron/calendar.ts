// Matches a pattern against wall time.
import { everMatches, matchingDays, monthLength, type DaySet } from "./days.ts";
import type { Pattern } from "./grammar.ts";
import type { Direction } from "../sets.ts";
import type { Ticks } from "../timing.ts";
import { dayMs, secondMs, weekdayOf } from "../units.ts";

const firstYear = 1900;
const lastYear = 9999;
const daySeconds = 86_400;
const scratch = new Date(0);

/** The first of the ascending `values` that is met going from `start`, itself included. */
function nearest(values: readonly number[], start: number, direction: Direction): number | undefined {
  for (let at = direction > 0 ? 0 : values.length - 1; at >= 0 && at < values.length; at += direction) {
    if ((values[at]! - start) * direction >= 0) return values[at];
  }
  return undefined;
}

function outermost(values: readonly number[], direction: Direction): number {
  return values[direction > 0 ? 0 : values.length - 1]!;
}

/** The first matching second of a day that is met going from `start`, itself included. */
function nearestTime(pattern: Pattern, start: number, direction: Direction): number | undefined {
  const [hours, minutes, seconds] = [pattern.hour.values, pattern.minute.values, pattern.second.values];
  const startHour = Math.floor(start / 3600);
  const startMinute = Math.floor(start / 60) % 60;
  if (hours.includes(startHour)) {
    const second = minutes.includes(startMinute) ? nearest(seconds, start % 60, direction) : undefined;
    if (second !== undefined) return startHour * 3600 + startMinute * 60 + second;
    const minute = nearest(minutes, startMinute + direction, direction);
    if (minute !== undefined) return startHour * 3600 + minute * 60 + outermost(seconds, direction);
  }
  const hour = nearest(hours, startHour + direction, direction);
  if (hour === undefined) return undefined;
  return hour * 3600 + outermost(minutes, direction) * 60 + outermost(seconds, direction);
}

/** The index of the first day in a set that is met going from `start`, itself included, or -1. */
function nearestInSet(days: DaySet, start: number, direction: Direction): number {
  const ahead = direction > 0 ? days & (-1 << start) : days & (-1 >>> (31 - start));
  return 31 - Math.clz32(direction > 0 ? ahead & -ahead : ahead);
}

/** The first matching day that is met going from `start`, itself included. Days count from the epoch. */
function nearestDay(pattern: Pattern, start: number, direction: Direction): number | undefined {
  if (pattern.dayOfMonth.text !== "*" && !everMatches(pattern)) return undefined;
  for (let day = start; ;) {
    scratch.setTime(day * dayMs);
    const year = scratch.getUTCFullYear();
    if (!(direction > 0 ? year <= lastYear : year >= firstYear)) return undefined;
    if (pattern.years && !pattern.years.includes(year)) {
      const other = nearest(pattern.years, year, direction);
      if (other === undefined) return undefined;
      day = (direction > 0 ? Date.UTC(other, 0, 1) : Date.UTC(other, 11, 31)) / dayMs;
      continue;
    }
    const month = scratch.getUTCMonth() + 1;
    const first = day - scratch.getUTCDate() + 1;
    const length = monthLength(month, year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0));
    if (pattern.month.values.includes(month)) {
      const days = matchingDays(pattern, { length, firstWeekday: weekdayOf(first) });
      const index = nearestInSet(days, day - first, direction);
      if (index >= 0) return first + index;
    }
    day = direction > 0 ? first + length : first - 1;
  }
}

function search(pattern: Pattern, startSecond: number, direction: Direction): number | null {
  const startDay = Math.floor(startSecond / daySeconds);
  const timeToday = nearestTime(pattern, startSecond - startDay * daySeconds, direction);
  const day = nearestDay(pattern, timeToday === undefined ? startDay + direction : startDay, direction);
  if (day === undefined) return null;
  const time =
    day === startDay ? timeToday : nearestTime(pattern, direction > 0 ? 0 : daySeconds - 1, direction);
  return day * dayMs + time! * secondMs;
}

export function wallTimesOf(pattern: Pattern): Ticks {
  return {
    next: (wall) => search(pattern, Math.floor(wall / secondMs) + 1, 1),
    previous: (wall) => search(pattern, Math.ceil(wall / secondMs) - 1, -1),
  };
}
