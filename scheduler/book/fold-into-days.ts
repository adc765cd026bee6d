// Decides how old entries go into the book. It does no I/O.
import type { Fold, OldEntry } from "../../db/queries/book/filing.ts";
import { countTicks, type LocalDays, type Ticks } from "../timing/index.ts";

export interface FilingRules {
  days: LocalDays;
  /** The text of the timing in force: for a follower, that of the schedule at the top of its chain. */
  timing: string;
  /** Undefined for a timing that this node cannot tell. */
  ticksOf(timing: string): Ticks | undefined;
  lateAfterMs: number | null;
}

/** The others keep an entry each, which goes on following its job. */
export function mayFold(entry: OldEntry, { lateAfterMs }: FilingRules): boolean {
  if (entry.skipReason) return true;
  const { source, finalState, hasFailed, finishedAt, scheduledFor } = entry;
  const wasLate = lateAfterMs !== null && Number(finishedAt) - Number(scheduledFor) > lateAfterMs;
  return finalState === "Completed" && !hasFailed && (source === "manual" || (source === "tick" && !wasLate));
}

/** Gives nothing for a fold whose ticks this node cannot tell. */
export function cutAtMidnights(entry: OldEntry, { days, ticksOf }: FilingRules): Fold[] | undefined {
  const [first, last] = [Number(entry.scheduledFor), Number(entry.lastScheduledFor ?? entry.scheduledFor)];
  if (entry.isExact && days.dayOf(first) === days.dayOf(last)) return [entry];
  const ticks = entry.foldedTiming === null ? undefined : ticksOf(entry.foldedTiming);
  if (!ticks) return undefined;

  const pieces: Fold[] = [];
  for (let tick: number | null = first; tick !== null && tick <= last;) {
    const end: number = Math.min(days.startOf(days.dayOf(tick) + 1), last + 1);
    const tickCount = 1 + countTicks(ticks, tick + 1, end);
    pieces.push({
      ...entry,
      // Each piece has an id of its own.
      createdAt: new Date(entry.createdAt.getTime() + pieces.length),
      scheduledFor: new Date(tick),
      lastScheduledFor: tickCount > 1 ? new Date(ticks.previous(end)!) : null,
      foldedTiming: tickCount > 1 ? entry.foldedTiming : null,
      tickCount,
    });
    tick = ticks.next(end - 1);
  }
  return pieces;
}

function faredAlike(a: Fold, b: Fold): boolean {
  return (
    a.skipReason === b.skipReason && a.skippedFor === b.skippedFor && a.blockedByJobId === b.blockedByJobId
  );
}

/** The two as one, if they fared alike on one day, and no tick of their timing lies between them. */
function joined(open: Fold, next: Fold, rules: FilingRules): Fold | undefined {
  const [last, first] = [Number(open.lastScheduledFor ?? open.scheduledFor), Number(next.scheduledFor)];
  const { days, ticksOf } = rules;
  if (
    !faredAlike(open, next) ||
    first < last ||
    days.dayOf(Number(open.scheduledFor)) !== days.dayOf(first)
  ) {
    return undefined;
  }
  let foldedTiming: string | null = null;
  if (open.source !== "manual") {
    foldedTiming = open.foldedTiming ?? next.foldedTiming ?? rules.timing;
    const ticks = (next.foldedTiming ?? foldedTiming) === foldedTiming ? ticksOf(foldedTiming) : undefined;
    if (ticks?.next(last) !== first || ticks.next(last - 1) !== last) return undefined;
  }
  return {
    ...open,
    lastScheduledFor: next.lastScheduledFor ?? next.scheduledFor,
    foldedTiming,
    tickCount: open.tickCount + next.tickCount,
    startedAt: null,
    finishedAt: null,
  };
}

/** The rows to write, for pieces that come oldest first. One that carries on an `open` row of the book has its key. */
export function foldIntoDays(open: Fold[], pieces: Fold[], rules: FilingRules): Fold[] {
  const newest = new Map(open.map((fold) => [fold.source, fold]));
  const written = new Set<Fold>();
  for (const piece of pieces) {
    const earlier = newest.get(piece.source);
    const longer = earlier && joined(earlier, piece, rules);
    if (longer) written.delete(earlier);
    written.add(longer ?? piece);
    // An entry that the history spared comes late, and must not end the run that is growing.
    if (longer ?? (!earlier || earlier.scheduledFor < piece.scheduledFor)) {
      newest.set(piece.source, longer ?? piece);
    }
  }
  return [...written];
}
