import type { Measure } from "./measures/measure.ts";
import { summarise, type Result } from "./results.ts";
import type { Sample } from "./sample.ts";
import { targets } from "./targets.ts";

function figure(value: number): string {
  return value.toLocaleString(
    "en",
    value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 },
  );
}

function time({ ms, atLeast }: Sample): string {
  return `${atLeast ? "> " : ""}${figure(ms)} ms`;
}

function details({ beside = {}, fault }: Sample): string {
  const figures = Object.entries(beside).map(([unit, value]) => `${figure(value)} ${unit}`);
  return [...figures, ...(fault ? [`FAULT: ${fault}`] : [])].join(", ");
}

export function describeSample(sample: Sample): string {
  return `${time(sample)}  ${details(sample)}`;
}

/** The second column is aligned to the right. */
function table(rows: string[][]): string {
  const width = (column: number): number => Math.max(...rows.map((cells) => cells[column]!.length));
  const pad = (cell: string, column: number): string =>
    column === 1 ? cell.padStart(width(column)) : cell.padEnd(width(column));
  return rows.map((cells) => `  ${cells.map(pad).join("  ")}`.trimEnd()).join("\n");
}

function describeMeasure(results: Result[], { name, title, contenders }: Measure): string {
  const rows = new Set([
    ...contenders,
    ...results.filter(({ measure }) => measure === name).map(({ row }) => row),
  ]);
  const summaries = [...rows].flatMap((row) => summarise(results, name, row) ?? []);
  const ours = summarise(results, name, "tickbook");
  const lines = summaries.map((summary) => [
    summary.row,
    time(summary),
    ours ? `${summary.atLeast ? "> " : ""}${figure(summary.ms / ours.ms)} ×` : "",
    summary.rounds.length === 1 ? "(one round)" : `(${summary.rounds.map(figure).join(" / ")})`,
    details(summary),
  ]);
  return `${name}: ${title}\n${table(lines)}`;
}

function describeTargets(results: Result[]): string {
  const lines = targets.flatMap(({ goal, judge }) => {
    const verdict = judge(results);
    if (!verdict) return [];
    const { met, found, against } = verdict;
    return [[goal, figure(found), against ? `× ${against}` : "", met ? "met" : "NOT MET"]];
  });
  const unjudged = targets.length - lines.length;
  const rest = unjudged > 0 ? [`  ${unjudged} more need measures or contenders that this run lacks.`] : [];
  return ["Targets", ...(lines.length > 0 ? [table(lines)] : []), ...rest].join("\n");
}

const legend =
  "Medians, with each round in brackets and the ratio to Tickbook at its defaults. Slow trials get one round.\n" +
  '">" marks a lower bound: the wait ran out before every job had run.';

export function report(results: Result[], measures: Measure[]): string {
  const measured = measures.filter(({ name }) => results.some(({ measure }) => measure === name));
  return [
    legend,
    ...measured.map((measure) => describeMeasure(results, measure)),
    describeTargets(results),
  ].join("\n\n");
}
