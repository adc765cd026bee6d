// From entries to ticks. Entries are never rewritten, so a tick that ran again has several, and the latest speaks for it.
import type { Session } from "../../db/database.ts";
import type { Span, StoredEntry } from "../../db/queries/book/entries.ts";
import { readSpans, type Waiting } from "../../db/queries/book/spans.ts";
import { resolve, resolveFolded } from "../ticks/timing-in-force.ts";
import { countTicks, holds, listedTicks, listTicks, type Ticks } from "../timing/index.ts";
import { ascending, countUpTo, within } from "../timing/sets.ts";

export type Timed = Parameters<typeof resolve>[0];

/** Instants are epoch milliseconds. */
export interface Ticked {
  first: number;
  last: number;
  ticks: Ticks;
  /** False for a fold whose timing is not known here. Then `ticks` has only its ends. */
  isTold: boolean;
}

export type TickedSpan = Span & Waiting & Ticked;
export type TickedEntry = StoredEntry & TickedSpan;

/** Gives each span its ticks. */
export async function withTicks<Row extends Span & Waiting>(
  session: Session,
  schedule: Timed,
  spans: Row[],
): Promise<(Row & Ticked)[]> {
  const timings = new Map<string | null, Ticks | undefined>();
  for (const text of new Set(spans.flatMap(({ foldedTiming }) => foldedTiming ?? []))) {
    timings.set(text, (await resolveFolded(session, text)).timing);
  }
  return spans.map((span) => {
    const [first, last] = [Number(span.scheduledFor), Number(span.lastScheduledFor ?? span.scheduledFor)];
    const timing =
      span.wait === "unsettled"
        ? (resolve(schedule).timing ?? listedTicks([]))
        : timings.get(span.foldedTiming);
    const ticks = timing ? within(timing, first, last) : listedTicks([first, last]);
    return { ...span, first, last, ticks, isTold: timing !== undefined || span.tickCount === 1 };
  });
}

export interface SchedulePeriod {
  schedule: Timed & { id: string };
  from: number;
  /** Not included. */
  to: number;
}

/** For each period, the entries and waiting ticks that reach into it. */
export async function spansIn(session: Session, periods: SchedulePeriod[]): Promise<TickedEntry[][]> {
  const rows = await readSpans(
    session,
    periods.map(({ schedule, from, to }) => ({
      scheduleId: schedule.id,
      from: new Date(from),
      to: new Date(to),
    })),
  );
  const byPeriod = periods.map((): typeof rows => []);
  for (const row of rows) byPeriod[row.period]!.push(row);
  const spans: TickedEntry[][] = [];
  for (const [index, { schedule }] of periods.entries()) {
    spans.push(await withTicks(session, schedule, byPeriod[index]!));
  }
  return spans;
}

export function isRerun({ source }: Pick<Span, "source">): boolean {
  return source === "replay" || source === "backfill";
}

/** A retry can make an earlier entry's job the last to end. */
function isLater(a: Span, b: Span): boolean {
  const [endOfA, endOfB] = [a, b].map(({ outcome, finishedAt }) =>
    outcome === "live" ? Infinity : Number(finishedAt),
  );
  return endOfA === endOfB || !endOfA || !endOfB ? a.seq > b.seq : endOfA > endOfB;
}

/** A span, less those of its ticks for which another speaks. */
export interface Standing<Row> {
  span: Row;
  /** Ascending. */
  lost: number[];
}

export function standingsOf<Row extends TickedSpan>(spans: Row[]): Standing<Row>[] {
  const rerunTicks = ascending(spans.filter(isRerun).map(({ first }) => first));
  const latest = new Map<number, Row>();
  const contested = spans.map((span) => {
    const inside = rerunTicks.slice(countUpTo(rerunTicks, span.first - 1), countUpTo(rerunTicks, span.last));
    const ticks = span.source === "manual" ? [] : inside.filter((tick) => holds(span.ticks, tick));
    for (const tick of ticks) {
      if (!latest.has(tick) || isLater(span, latest.get(tick)!)) latest.set(tick, span);
    }
    return ticks;
  });
  return spans.map((span, index) => ({
    span,
    lost: contested[index]!.filter((tick) => latest.get(tick) !== span),
  }));
}

/** How many ticks it speaks for, from `from` until just before `to`. */
export function countStanding({ span, lost }: Standing<TickedSpan>, from: number, to: number): number {
  const { first, last, ticks, tickCount, isExact, isTold } = span;
  const lostWithin = countUpTo(lost, to - 1) - countUpTo(lost, from - 1);
  if (isTold && !(isExact && from <= first && last < to)) return countTicks(ticks, from, to) - lostWithin;
  return from <= first && first < to ? tickCount - lostWithin : 0;
}

export interface Spoken<Row> {
  tick: number;
  span: Row;
}

/** The first `limit` ticks that they speak for, oldest first. */
export function listStanding<Row extends TickedSpan>(
  standings: Standing<Row>[],
  from: number,
  to: number,
  limit: number = Infinity,
): Spoken<Row>[] {
  return standings
    .flatMap(({ span, lost }) => {
      const gone = new Set(lost);
      const ticks = listTicks(span.ticks, from - 1, to - 1, limit + lost.length);
      return ticks.flatMap((tick) => (gone.has(tick) ? [] : { tick, span }));
    })
    .sort((a, b) => a.tick - b.tick)
    .slice(0, limit);
}
