import type { Session } from "../../database.ts";
import { sql, type SQL } from "../../drizzle.ts";
import { allOf, arrayOf, instant, tableOf, windowed, type Window } from "../../sql.ts";
import type { SkipReason, TickOutcome } from "../../vocabulary.ts";
import {
  allEntries,
  itsJob,
  keptColumns,
  lastTick,
  outcome,
  reaches,
  shownColumns,
  type StoredEntry,
} from "../book/entries.ts";
import { entriesKept } from "../maintenance/retention.ts";
import type { NewEntry } from "./commit.ts";
import { isUnmade } from "./misses.ts";

/**
 * The entries of `s` that retention keeps, or at least the `newest` of them. The sweep files the others later,
 * and until then they are read as if it had.
 */
function keptEntries(keep: number, newest?: number): SQL {
  const kept = entriesKept(keep);
  const wanted = newest === undefined ? kept : sql`least(${kept}, ${newest}::bigint)`;
  return sql`(
    (select * from tickbook.history where schedule_id = s.id and seq > s.entry_count - ${wanted})
    union all
    (select * from tickbook.history
     where schedule_id = s.id and seq = s.last_run_seq and s.last_run_seq <= s.entry_count - ${kept})
  )`;
}

function isReplayed(tick: SQL): SQL {
  return sql`(
    select true from ${allEntries} replay
    where replay.schedule_id = s.id and replay.scheduled_for = ${tick}
      and replay.source <> 'manual' and replay.source in ('replay', 'backfill')
    limit 1
  ) is true`;
}

const newestTick = sql`coalesce(h.last_scheduled_for, h.scheduled_for)`;

/** The same window of each schedule's history, newest first. */
export function listEntries(
  session: Session,
  ids: string[],
  keep: number,
  window: Window,
): Promise<StoredEntry[]> {
  return session.query(sql`
    select ${shownColumns(session)}
    from tickbook.schedules s
    cross join lateral (
      select ${keptColumns} from ${keptEntries(keep, window.offset + window.limit)} kept
      order by seq desc ${windowed(window)}
    ) e
    ${itsJob}
    where s.id = any (${arrayOf("bigint", ids)})
    order by e.schedule_id, e.seq desc`);
}

export interface EntryCriteria {
  from?: Date;
  to?: Date;
  outcome?: TickOutcome;
}

/** Looks in the book too. */
export async function searchEntries(
  session: Session,
  id: string,
  { from, to, outcome: wanted }: EntryCriteria,
  window: Window,
): Promise<{ entries: StoredEntry[]; count: number }> {
  const matching = sql`${allEntries} e ${itsJob} where ${allOf(
    sql`e.schedule_id = ${id}`,
    from && reaches(instant(from)),
    to && sql`e.scheduled_for < ${instant(to)}`,
    wanted && sql`${outcome} = ${wanted}`,
  )}`;
  const newestFirst = sql`order by e.seq desc, e.scheduled_for desc`;
  const entries = await session.query<StoredEntry>(sql`
    select ${shownColumns(session)} from (select e.* from ${matching} ${newestFirst} ${windowed(window)}) e ${itsJob}
    ${newestFirst}`);
  const { count } = await session.one<{ count: number }>(sql`select count(*)::integer from ${matching}`);
  return { entries, count };
}

export async function countEntries(session: Session, id: string, keep: number): Promise<number> {
  const { count } = await session.one<{ count: number }>(sql`
    select count(*)::integer from tickbook.schedules s, lateral ${keptEntries(keep)} h where s.id = ${id}`);
  return count;
}

/**
 * For each new skip, the stored entries just before it that were skipped for the same cause, newest first. It looks
 * back `most` entries, and gives none unless, with the new skip, they hold more than `most` ticks.
 */
export function listEarlierSkips(session: Session, skips: NewEntry[], most: number): Promise<NewEntry[]> {
  const columns = {
    scheduleId: "bigint",
    seq: "integer",
    skipReason: "text",
    skippedFor: "text",
    blockedByJobId: "bigint",
    skippedCount: "integer",
  } as const;
  return session.query(sql`
    select h.schedule_id, h.seq, h.created_at, h.scheduled_for, h.source, h.skip_reason, h.last_scheduled_for,
           h.skipped_count, h.skipped_count_exact, h.folded_timing::text, h.skipped_for, h.blocked_by_job_id, h.job_id
    from ${tableOf("skip", skips, columns)}, lateral (
      select *, sum(skipped_count) over () as total
      from tickbook.history
      where schedule_id = skip.schedule_id and seq < skip.seq and seq > coalesce((
        select seq from tickbook.history
        where schedule_id = skip.schedule_id and seq < skip.seq and seq >= skip.seq - ${most}
          and (skip_reason, skipped_for, blocked_by_job_id)
            is distinct from (skip.skip_reason, skip.skipped_for, skip.blocked_by_job_id)
        order by seq desc
        limit 1
      ), skip.seq - ${most} - 1)
    ) h
    where h.total + skip.skipped_count > ${most}
    order by h.schedule_id, h.seq desc`);
}

/** What a history says of an instant. */
export interface Outcome {
  /** Whether a tick's entry starts or ends at it, or it lies among ticks that completed. */
  hasEntry: boolean;
  /** Also where it only lies within a fold. */
  skipReason: SkipReason | null;
  replayed: boolean;
}

/** In the order of the ticks. */
export async function readOutcomes(
  session: Session,
  ticks: Pick<NewEntry, "scheduleId" | "scheduledFor">[],
): Promise<Outcome[]> {
  if (ticks.length === 0) return [];
  return session.query(sql`
    select (s.tick in (e.scheduled_for, e.last_scheduled_for) or s.tick <= ${lastTick} and e.skip_reason is null) is true
             as has_entry,
           case when s.tick <= ${lastTick} then e.skip_reason end as skip_reason,
           ${isReplayed(sql`s.tick`)} as replayed
    from (
      select schedule_id as id, scheduled_for as tick, ordinal
      from ${tableOf("given", ticks, { scheduleId: "bigint", scheduledFor: "timestamptz" })}
    ) s
    left join lateral (
      select * from ${allEntries} e
      where schedule_id = s.id and scheduled_for <= s.tick and source <> 'manual' and source = 'tick'
      order by scheduled_for desc
      limit 1
    ) e on true
    order by s.ordinal`);
}

export interface SkippedSpan {
  scheduledFor: Date;
  lastScheduledFor: Date | null;
  /** The timing that a fold's ticks came from. */
  foldedTiming: string | null;
  replayed: boolean;
}

/** The kept Skipped entry whose span holds the instant. */
export async function findSkippedSpan(
  session: Session,
  id: string,
  keep: number,
  tick: Date,
): Promise<SkippedSpan | undefined> {
  const [span] = await session.query<SkippedSpan>(sql`
    select h.scheduled_for, h.last_scheduled_for, h.folded_timing::text, ${isReplayed(instant(tick))} as replayed
    from tickbook.schedules s, lateral ${keptEntries(keep)} h
    where s.id = ${id} and h.skip_reason is not null and ${instant(tick)} between h.scheduled_for and ${newestTick}`);
  return span;
}

/**
 * Each schedule's newest missed tick, unless something has made up for it. That is for as long as its entry is
 * kept, or it counts as unmade.
 */
export function findNewestMissed(
  session: Session,
  ids: string[],
  keep: number,
  since?: Date,
): Promise<{ id: string; tick: Date }[]> {
  return session.query(sql`
    select s.id, missed.tick
    from tickbook.schedules s
    left join tickbook.history h on h.schedule_id = s.id and h.seq = s.last_missed_seq
    cross join lateral (select coalesce(${newestTick}, s.missed_to) as tick) missed
    where s.id = any (${arrayOf("bigint", ids)}) and missed.tick is not null and not ${isReplayed(sql`missed.tick`)}
      and (${isUnmade(session, since)} or s.made_up_by is null and h.seq > s.entry_count - ${entriesKept(keep)})`);
}
