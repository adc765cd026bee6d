import type { Pattern } from "./grammar.ts";
import type { MovingDay, ParsedField } from "./terms.ts";

/** All that the day fields need to know of a month. */
export interface MonthShape {
  length: number;
  /** The weekday of its 1st, with 0 for Sunday. */
  firstWeekday: number;
}

/** Days of one month, with bit 0 for the 1st. */
export type DaySet = number;

const commonLengths = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
const everySeventhDay: DaySet = 0b1_0000001_0000001_0000001_0000001;
const everyDay: DaySet = 0x7fffffff;

export function monthLength(month: number, isLeapYear: boolean): number {
  return month === 2 && isLeapYear ? 29 : commonLengths[month - 1]!;
}

function firstDateOf(weekday: number, shape: MonthShape): number {
  return 1 + ((weekday - shape.firstWeekday + 7) % 7);
}

/** The Monday to Friday nearest to a date, without leaving the month. */
function nearestWorkday(date: number, shape: MonthShape): number {
  const weekday = (shape.firstWeekday + date - 1) % 7;
  if (weekday === 6) return date === 1 ? 3 : date - 1;
  if (weekday === 0) return date === shape.length ? date - 2 : date + 1;
  return date;
}

/** Outside the month where it has no such day. */
function dateOf(moving: MovingDay, shape: MonthShape): number {
  switch (moving.kind) {
    case "last-day":
      return shape.length - moving.daysBefore;
    case "last-workday":
      return nearestWorkday(shape.length, shape);
    case "nearest-workday":
      return moving.day > shape.length ? moving.day : nearestWorkday(moving.day, shape);
    case "last-weekday":
      return shape.length - ((shape.length - firstDateOf(moving.weekday, shape)) % 7);
    case "nth-weekday":
      return firstDateOf(moving.weekday, shape) + 7 * (moving.nth - 1);
  }
}

function movingDaysOf(field: ParsedField, shape: MonthShape): DaySet {
  if (field.text === "*") return everyDay;
  let days = 0;
  for (const moving of field.movingDays) {
    const date = dateOf(moving, shape);
    if (date >= 1 && date <= shape.length) days |= 1 << (date - 1);
  }
  return days;
}

export function matchingDays({ dayOfMonth, dayOfWeek, eitherDay }: Pattern, shape: MonthShape): DaySet {
  let byDate = movingDaysOf(dayOfMonth, shape);
  if (byDate !== everyDay) for (const date of dayOfMonth.values) byDate |= 1 << (date - 1);
  let byWeekday = movingDaysOf(dayOfWeek, shape);
  if (byWeekday !== everyDay) {
    for (const weekday of dayOfWeek.values) byWeekday |= everySeventhDay << (firstDateOf(weekday, shape) - 1);
  }
  return (eitherDay ? byDate | byWeekday : byDate & byWeekday) & (everyDay >>> (31 - shape.length));
}

/** Every month starts on every weekday at both its lengths sooner or later, so trying each shape is exact. */
export function everMatches(pattern: Pattern): boolean {
  for (const month of pattern.month.values) {
    for (let variant = 0; variant < 14; variant++) {
      const shape = { length: monthLength(month, variant < 7), firstWeekday: variant % 7 };
      if (matchingDays(pattern, shape) !== 0) return true;
    }
  }
  return false;
}
