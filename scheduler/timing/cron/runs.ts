import type { Field } from "./fields.ts";

/** Groups ascending values into unbroken runs, each as its first and last value. */
export function runsOf(values: readonly number[]): [number, number][] {
  const runs: [number, number][] = [];
  for (const value of values) {
    const run = runs.at(-1);
    if (run?.[1] === value - 1) run[1] = value;
    else runs.push([value, value]);
  }
  return runs;
}

/** The shortest list of values and ranges. */
export function spellRuns(values: readonly number[]): string {
  const terms = runsOf(values).map(([from, to]) =>
    from === to ? from : from + (to - from > 1 ? "-" : ",") + to,
  );
  return terms.join(",");
}

export function spellValues(values: readonly number[], field: Field): string {
  return values.length === field.all.length ? "*" : spellRuns(values);
}

/** Spells values as a step only where the interval also holds when the field starts over. */
export function spellEvenly(values: readonly number[], field: Field): string {
  const step = field.all.length / values.length;
  const isEven = step > 1 && values.length > 1 && values.every((value, index) => value === index * step);
  return isEven ? `*/${step}` : spellValues(values, field);
}
