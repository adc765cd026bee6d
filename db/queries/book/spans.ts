// All that is known of a schedule's ticks in a stretch of time. Each answer is one statement, so that a tick that is
// being settled or filed meanwhile is counted once.
import type { Session } from "../../database.ts";
import { sql, type SQL } from "../../drizzle.ts";
import { arrayOf, instant, tableOf } from "../../sql.ts";
import {
  allEntries,
  itsJob,
  lastTick,
  outcome,
  reaches,
  shownColumns,
  type Span,
  type StoredEntry,
} from "./entries.ts";

export interface Period {
  scheduleId: string;
  from: Date;
  /** Not included. */
  to: Date;
}

/** Why a tick that has come has no entry yet. An `unsettled` span holds whatever ticks the timing in force has in it. */
export type Wait = "overlap" | "upstream" | "unsettled";

export interface Waiting {
  wait: Wait | null;
}

/** As rows like those of `allEntries`, for the schedule `s`. */
function waitingTicks({ now }: Session, from: SQL, to: SQL): SQL {
  return sql`(
    select * from (
      select 'overlap' as wait, s.waiting_tick as scheduled_for, null::timestamptz as last_scheduled_for,
             null::text as folded_timing
      union all
      select 'upstream', scheduled_for, last_scheduled_for, folded_timing from tickbook.awaited_ticks
      where schedule_id = s.id and not is_rerun and upstream is not null
      union all
      select 'unsettled', s.cursor + interval '1 millisecond', ${now}, null
      where s.next_tick is not null and s.cursor < ${now}
    ) e
    where e.scheduled_for < ${to} and ${lastTick} >= ${from}
  )`;
}

function entriesWithin(from: SQL, to: SQL): SQL {
  return sql`${allEntries} e ${itsJob} where e.schedule_id = s.id and e.scheduled_for < ${to} and ${reaches(from)}`;
}

/** The entries and the waiting ticks of each period, but for triggered runs. `period` counts from 0. */
export function readSpans(
  session: Session,
  periods: Period[],
): Promise<(StoredEntry & Waiting & { period: number })[]> {
  const given = periods.map(({ scheduleId, from, to }) => ({ scheduleId, opens: from, closes: to }));
  const [from, to] = [sql`period.opens`, sql`period.closes`];
  return session.query(sql`
    select period.ordinal::integer - 1 as period, span.*
    from ${tableOf("period", given, { scheduleId: "bigint", opens: "timestamptz", closes: "timestamptz" })},
      lateral (select * from tickbook.schedules where id = period.schedule_id limit 1) s, lateral (
        select ${shownColumns(session)}, null as wait from ${entriesWithin(from, to)} and e.source <> 'manual'
        union all
        select s.id, 0, scheduled_for, 'tick', scheduled_for, last_scheduled_for, folded_timing, 1,
               last_scheduled_for is null, 'live', null, null, null, null, null, null, null, null, null, null, null, wait
        from ${waitingTicks(session, from, to)} e
      ) span`);
}

/**
 * The same, with triggered runs, for counting between the `edges` of days. What lies within one day and fared alike
 * comes added up, as one span with no timing. The rest is left to the caller: folds that reach over an edge or were
 * never counted, and each day on which a tick ran again.
 */
export function tallySpans(session: Session, scheduleId: string, edges: Date[]): Promise<(Span & Waiting)[]> {
  const [from, to] = [instant(edges[0]!), instant(edges.at(-1)!)];
  const dayOf = (tick: SQL): SQL => sql`width_bucket(${tick}, ${arrayOf("timestamptz", edges)})`;
  return session.query(sql`
    with s as (select * from tickbook.schedules where id = ${scheduleId}), dated as materialized (
      select span.* from s, lateral (
        select e.seq, e.source, e.scheduled_for, e.last_scheduled_for, e.folded_timing, e.tick_count, e.is_exact,
               ${outcome} as outcome, e.skip_reason, coalesce(j.finished_at, e.finished_at) as finished_at,
               ${dayOf(sql`e.scheduled_for`)} as day, ${dayOf(lastTick)} as last_day
        from ${entriesWithin(from, to)}
      ) span
    ), judged as (
      select *, day = last_day and is_exact
                and day not in (select day from dated where source in ('replay', 'backfill')) as adds_up
      from dated
    )
    select 0 as seq, source, min(scheduled_for) as scheduled_for, null as last_scheduled_for, null as folded_timing,
           sum(tick_count)::integer as tick_count, true as is_exact, outcome, skip_reason, null as finished_at, null as wait
    from judged where adds_up
    group by day, source, outcome, skip_reason
    union all
    select seq, source, scheduled_for, last_scheduled_for, folded_timing::text, tick_count, is_exact, outcome,
           skip_reason, finished_at, null
    from judged where not adds_up
    union all
    select 0, 'tick', scheduled_for, last_scheduled_for, folded_timing, 1, last_scheduled_for is null, 'live', null, null, wait
    from s, lateral ${waitingTicks(session, from, to)} e`);
}

/** The instant before which the schedule `s` had ticks that left no trace, if there is one. */
export const forgottenBefore = sql`
  greatest(s.forgotten_before, case when s.filed_count is distinct from s.trimmed_count then coalesce(
    (select min(scheduled_for) from tickbook.history where schedule_id = s.id and seq > s.trimmed_count and source = 'tick'),
    s.cursor + interval '1 millisecond'
  ) end)`;

export interface Reach {
  now: Date;
  createdAt: Date | null;
  forgottenBefore: Date | null;
  /** The newest tick that is no longer in the history. */
  filedUpTo: Date | null;
}

/** How far back a schedule's entries go. Gives nothing where it has been deleted. */
export async function readReach(session: Session, scheduleId: string): Promise<Reach | undefined> {
  const [reach] = await session.query<Reach>(sql`
    select ${session.now} as now, s.created_at, ${forgottenBefore} as forgotten_before,
           (select ${lastTick} from tickbook.book e where schedule_id = s.id order by scheduled_for desc limit 1) as filed_up_to
    from tickbook.schedules s where s.id = ${scheduleId}`);
  return reach;
}

/** The nearest ends of a schedule's entries on each side of an instant. */
export function findNeighbours(
  session: Session,
  scheduleId: string,
  at: Date,
): Promise<{ earlier: Date | null; later: Date | null }> {
  const ticks = sql`${allEntries} e where e.schedule_id = ${scheduleId} and e.source <> 'manual'`;
  return session.one(sql`
    select (select ${lastTick} from ${ticks} and e.scheduled_for < ${instant(at)} and ${lastTick} < ${instant(at)}
            order by e.scheduled_for desc limit 1) as earlier,
           (select e.scheduled_for from ${ticks} and e.scheduled_for > ${instant(at)}
            order by e.scheduled_for limit 1) as later`);
}
