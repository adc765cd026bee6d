import type { Sample } from "./sample.ts";
import { median } from "./statistics.ts";

export interface Result extends Sample {
  measure: string;
  row: string;
  round: number;
}

/** The medians of one row's rounds. */
export interface Summary extends Sample {
  row: string;
  rounds: number[];
}

export function summarise(results: Result[], measure: string, row: string): Summary | undefined {
  const samples = results.filter((result) => result.measure === measure && result.row === row);
  if (samples.length === 0) return undefined;
  const units = new Set(samples.flatMap(({ beside = {} }) => Object.keys(beside)));
  const rounds = samples.map(({ ms }) => ms);
  return {
    row,
    rounds,
    ms: median(rounds),
    atLeast: samples.some(({ atLeast }) => atLeast),
    beside: Object.fromEntries(
      [...units].map((unit) => [unit, median(samples.flatMap(({ beside }) => beside?.[unit] ?? []))]),
    ),
    fault: samples.find(({ fault }) => fault)?.fault,
  };
}
