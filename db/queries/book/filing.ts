// Moves the entries that a history no longer keeps into the book. Like a pass, it reads without locks and then writes
// in one fenced statement, so a node that freezes holds up no tick.
import type { Session } from "../../database.ts";
import { sql } from "../../drizzle.ts";
import { entryColumns } from "../../schema/history.ts";
import { arrayOf, columnList, joinByKey, milliseconds, tableOf } from "../../sql.ts";
import type { EntrySource, FinalState, SkipReason } from "../../vocabulary.ts";
import { withCalendars } from "../calendars/versions.ts";
import { bookKeptMs, entriesKept } from "../maintenance/retention.ts";
import { newestVerdict } from "../schedules/status.ts";
import { timingInForce, type TimingFields } from "../schedules/stored.ts";
import { isRerun, itsJob, lastTick } from "./entries.ts";
import { forgottenBefore } from "./spans.ts";

export interface Overlong extends TimingFields {
  id: string;
  follows: string | null;
  lateAfterMs: number | null;
  trimmedCount: number;
  /** The newest entry that is not kept. */
  cut: number;
  /** What is older than this has expired. */
  keptFrom: Date;
}

export async function listOverlong(
  session: Session,
  fallback: { history: number; book: number },
  afterId: string,
  limit: number,
): Promise<Overlong[]> {
  const cut = sql`entry_count - ${entriesKept(fallback.history)}`;
  const overlong = await session.query<Overlong>(sql`
    select id, ${timingInForce}, follows, late_after_ms, trimmed_count, ${cut} as cut,
           ${session.now} - ${milliseconds(bookKeptMs(fallback.book))} as kept_from
    from tickbook.schedules s
    where id > ${afterId} and ${cut} > trimmed_count
    order by id
    limit ${limit}`);
  return withCalendars(session, overlong);
}

/** A row of the book that stands for skipped or plainly completed ticks, and so may take in more of the same. */
export interface Fold {
  scheduleId: string;
  seq: number;
  createdAt: Date;
  source: EntrySource;
  scheduledFor: Date;
  lastScheduledFor: Date | null;
  foldedTiming: string | null;
  tickCount: number;
  skipReason: SkipReason | null;
  skippedFor: string | null;
  blockedByJobId: string | null;
  finalState: FinalState | null;
  startedAt: Date | null;
  finishedAt: Date | null;
}

const foldColumns = {
  scheduleId: "bigint",
  seq: "integer",
  createdAt: "timestamptz",
  source: "text",
  scheduledFor: "timestamptz",
  lastScheduledFor: "timestamptz",
  foldedTiming: "json",
  tickCount: "integer",
  skipReason: "text",
  skippedFor: "text",
  blockedByJobId: "bigint",
  finalState: "text",
  startedAt: "timestamptz",
  finishedAt: "timestamptz",
} as const satisfies Record<keyof Fold, string>;

const asFold = sql`
  e.schedule_id, e.seq, e.created_at, e.source, e.scheduled_for, e.last_scheduled_for, e.folded_timing::text,
  e.skip_reason, e.skipped_for, e.blocked_by_job_id`;

export interface OldEntry extends Fold {
  isExact: boolean;
  hasFailed: boolean;
}

/** Oldest tick first. It spares each schedule's newest run, and its newest verdict, which tells whether it is failing. */
export function readOldEntries(
  session: Session,
  schedules: Pick<Overlong, "id" | "cut">[],
): Promise<OldEntry[]> {
  return session.query(sql`
    select ${asFold}, greatest(e.skipped_count, 1) as tick_count, e.skipped_count_exact as is_exact, e.has_failed,
           case when j.id is null then e.final_state when j.finished_at is not null then j.state end as final_state,
           coalesce(j.started_at, e.started_at) as started_at, coalesce(j.finished_at, e.finished_at) as finished_at
    from ${tableOf("overlong", schedules, { id: "bigint", cut: "integer" })}
    cross join lateral (select * from tickbook.schedules where id = overlong.id limit 1) s
    left join lateral (${newestVerdict}) verdict on true
    cross join lateral (
      select * from tickbook.history
      where schedule_id = s.id and seq <= overlong.cut and seq <> s.last_run_seq and seq is distinct from verdict.seq
      offset 0
    ) e
    ${itsJob}
    order by e.scheduled_for, e.seq`);
}

/** Each schedule's newest row of ticks, and its newest of triggered runs, where they are folds. */
export function readOpenFolds(session: Session, scheduleIds: string[]): Promise<Fold[]> {
  return session.query(sql`
    select ${asFold}, e.tick_count, e.final_state, e.started_at, e.finished_at
    from unnest(${arrayOf("bigint", scheduleIds)}) given (id), lateral (
      select distinct on (source) * from (
        select * from tickbook.book where schedule_id = given.id order by scheduled_for desc limit 3
      ) newest
      order by source, scheduled_for desc
    ) e
    where not ${isRerun} and (e.skip_reason is not null or e.final_state = 'Completed')`);
}

export interface Filing extends Pick<Overlong, "id" | "trimmedCount" | "cut" | "keptFrom"> {
  /** Where entries that have already expired are dropped, the instant after their last tick. */
  forgetsBefore: Date | null;
}

export interface TakenEntry extends Pick<OldEntry, "scheduleId" | "seq" | "scheduledFor" | "tickCount"> {
  /** Whether it goes into the book as it is. */
  isCopied: boolean;
}

const filingColumns = {
  id: "bigint",
  trimmedCount: "integer",
  cut: "integer",
  keptFrom: "timestamptz",
  forgetsBefore: "timestamptz",
} as const;

const takenColumns = {
  scheduleId: "bigint",
  seq: "integer",
  scheduledFor: "timestamptz",
  tickCount: "integer",
  isCopied: "boolean",
} as const;

/**
 * Gives the ids of the schedules that it filed. It leaves alone those that are locked, that another node has filed,
 * or whose skips a pass has folded meanwhile. The new version in turn voids a pass that is about to fold them.
 */
export async function commitFilings(
  session: Session,
  filings: Filing[],
  taken: TakenEntry[],
  folds: Fold[],
): Promise<Set<string>> {
  const isFenced = sql`(schedule_id in (select id from fenced)) is true`;
  const { ids } = await session.one<{ ids: string | null }>(sql`
    with taken as materialized (
      select taken.*, entry.seq is null as has_changed
      from ${tableOf("taken", taken, takenColumns)}
      left join lateral (
        select seq from tickbook.history
        where schedule_id = taken.schedule_id and seq = taken.seq and scheduled_for = taken.scheduled_for
          and greatest(skipped_count, 1) = taken.tick_count
        limit 1
      ) entry on true
    ), fenced as materialized (
      select filing.*, seen.forgotten_before
      from ${tableOf("filing", filings, filingColumns)}, lateral (
        select version, ${forgottenBefore} as forgotten_before from tickbook.schedules s
        where id = filing.id and trimmed_count = filing.trimmed_count
        limit 1
      ) seen, lateral (
        select from tickbook.schedules where id = filing.id and version = seen.version for update skip locked
      ) unchanged
      where ${joinByKey} and filing.id not in (select schedule_id from taken where has_changed)
    ), moved as (
      delete from tickbook.history h
      using (select * from taken where ${isFenced} and ${joinByKey}) taken
      where h.schedule_id = taken.schedule_id and h.seq = taken.seq
      returning h.*, taken.is_copied
    ), copied as (
      insert into tickbook.book (${columnList(entryColumns)}, tick_count)
      select ${columnList(entryColumns)}, 1 from moved where is_copied
    ), folded as (
      insert into tickbook.book (${columnList(foldColumns)})
      select ${columnList(foldColumns)} from ${tableOf("fold", folds, foldColumns)} where ${isFenced}
      on conflict (schedule_id, scheduled_for, seq) do update
      set last_scheduled_for = excluded.last_scheduled_for, folded_timing = excluded.folded_timing,
          tick_count = excluded.tick_count, started_at = null, finished_at = null
    ), expired as (
      delete from tickbook.book e
      where ctid = any (array(
        select old.ctid from fenced, lateral (
          select ctid from tickbook.book e
          where schedule_id = fenced.id and scheduled_for < fenced.kept_from
            and (not ${isRerun} or created_at < fenced.kept_from)
          offset 0
        ) old
      ))
      returning schedule_id, ${lastTick} + interval '1 millisecond' as ended
    ), marked as (
      update tickbook.schedules s
      set version = s.version + 1, trimmed_count = fenced.cut, filed_count = fenced.cut,
          forgotten_before = greatest(fenced.forgotten_before, fenced.forgets_before, gone.ended)
      from fenced left join (select schedule_id, max(ended) as ended from expired group by 1) gone
        on gone.schedule_id = fenced.id
      where s.id = fenced.id
    )
    select string_agg(id::text, ',') as ids from fenced`);
  return new Set(ids?.split(","));
}
