// A pass folds the ticks that it skips itself. This folds them with those that earlier passes skipped.
import type { Session } from "../../db/database.ts";
import type { NewEntry } from "../../db/queries/schedules/commit.ts";
import { listEarlierSkips } from "../../db/queries/schedules/history.ts";
import type { PassSchedule } from "../../db/queries/schedules/stored.ts";
import { mostUnfolded } from "./skips.ts";
import { foldedTimingOf, resolve } from "./timing-in-force.ts";

/** Skipped entries, oldest first, as one. */
export function joinSkips(skips: NewEntry[]): NewEntry & { lastScheduledFor: Date } {
  const last = skips.at(-1)!;
  return {
    ...skips[0]!,
    lastScheduledFor: last.lastScheduledFor ?? last.scheduledFor,
    skippedCount: skips.reduce((sum, { skippedCount }) => sum + skippedCount, 0),
    skippedCountExact: skips.every(({ skippedCountExact }) => skippedCountExact),
  };
}

function leadingSkips(entries: NewEntry[]): NewEntry[] {
  const [first] = entries;
  if (!first?.skipReason) return [];
  const end = entries.findIndex(
    ({ skipReason, skippedFor }) => skipReason !== first.skipReason || skippedFor !== first.skippedFor,
  );
  return end < 0 ? entries : entries.slice(0, end);
}

/** By schedule, the stored skips that its new entries may carry on, newest first. */
export async function readEarlierSkips(
  session: Session,
  newEntries: NewEntry[][],
): Promise<Map<string, NewEntry[]>> {
  const skips = newEntries
    .map(leadingSkips)
    .flatMap((leading) => (leading[0] && leading[0].seq > 1 ? joinSkips(leading) : []));
  const earlier = new Map<string, NewEntry[]>();
  if (skips.length === 0) return earlier;
  for (const entry of await listEarlierSkips(session, skips, mostUnfolded)) {
    earlier.set(entry.scheduleId, [...(earlier.get(entry.scheduleId) ?? []), entry]);
  }
  return earlier;
}

/** The entries to write. Where they carry on a long run of skips, the first is a fold that replaces the stored ones. */
export function foldWithEarlier(
  schedule: PassSchedule,
  entries: NewEntry[],
  earlier: NewEntry[],
): NewEntry[] {
  const { timing } = resolve(schedule);
  const foldedTiming = foldedTimingOf(schedule);
  const leading = leadingSkips(entries);
  // A fold stands for every tick of one timing between its ends, so it stops at what another timing skipped.
  const leadsTo = (entry: NewEntry, next: NewEntry): boolean =>
    timing?.previous(next.scheduledFor.getTime()) ===
      (entry.lastScheduledFor ?? entry.scheduledFor).getTime() &&
    (entry.foldedTiming ?? foldedTiming) === foldedTiming;
  if (!leading.every((entry, index) => index === 0 || leadsTo(leading[index - 1]!, entry))) return entries;
  const skips = [...leading];
  for (const entry of earlier) {
    if (!leadsTo(entry, skips[0]!)) break;
    skips.unshift(entry);
  }
  const fold = { ...joinSkips(skips), foldedTiming };
  if (skips.length === leading.length || fold.skippedCount <= mostUnfolded) return entries;
  return [fold, ...entries.slice(leading.length)].map((entry, index) => ({
    ...entry,
    seq: fold.seq + index,
  }));
}
