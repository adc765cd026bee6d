// What schedules wait for: the ticks that they follow, their own runs' verdicts, and the end of a live job.
import type { Session } from "../../database.ts";
import { sql, type SQL } from "../../drizzle.ts";
import { arrayOf, inMilliseconds } from "../../sql.ts";
import type { FinalState } from "../../vocabulary.ts";
import { canGoOn, openBackfills } from "../backfills/progress.ts";
import { isOccupied } from "./status.ts";

/** Of the awaited tick `a`. A job that was deleted by hand has ended too. */
const hasEnded = sql`not a.is_dormant and (select finished_at is null from tickbook.jobs where id = a.job_id) is not true`;

/** A tick that is run after all takes its turn, as there is no second skip to give it. */
const hasItsTurn = sql`(not a.is_rerun or a.upstream is null or s.overlap = 'allow' or not ${isOccupied})`;

/** The live jobs of `s` that a waiting tick has yet to cancel. */
const jobsToCancel = sql`
  select id from tickbook.jobs
  where s.waiting_tick is not null and s.overlap = 'cancel'
    and schedule_name = s.name and finished_at is null and cancelled_by is null and backfill_id is null`;

export interface FollowUps {
  /** The schedules that have something to act on now. */
  names: string[];
  /** Those with a backfill that can go on. */
  backfilling: string[];
  /** Whether the end of a job could give one something. */
  isExpecting: boolean;
  /** Until the first pause of a queue runs out. */
  resumeInMs: number | null;
}

export function findFollowUps(session: Session, limit: number): Promise<FollowUps> {
  return session.one(sql`
    select to_json(array(
      (select s.name
       from tickbook.awaited_ticks a, lateral (select * from tickbook.schedules where id = a.schedule_id limit 1) s
       where ${hasEnded} and ${hasItsTurn}
       order by a.id
       limit ${limit})
      union
      (select name from tickbook.schedules s
       where waiting_tick is not null
         and (not ${isOccupied} or exists (${jobsToCancel}) or overlap not in ('queue', 'cancel')
              or disabled_at is not null or retired_at is not null or run_count >= max_runs)
       limit ${limit})
    )) as names,
    to_json(array(select s.name from ${openBackfills} and ${canGoOn} limit ${limit})) as backfilling,
    exists (select from tickbook.awaited_ticks where not is_dormant)
      or exists (select from tickbook.schedules where waiting_tick is not null)
      or exists (select from ${openBackfills}) as is_expecting,
    (select ${inMilliseconds(sql`min(until) - ${session.now}`)} from tickbook.paused_queues) as resume_in_ms`);
}

export interface EndedTick {
  id: string;
  scheduleId: string;
  upstream: string | null;
  scheduledFor: Date;
  lastScheduledFor: Date | null;
  foldedTiming: string | null;
  jobId: string | null;
  isRerun: boolean;
  /** Null, as is `endedAt`, where there is no job. */
  state: FinalState | null;
  endedAt: Date | null;
}

/**
 * For schedules that the session has locked: at most `limit` each, in the order in which they ended. It reads their
 * jobs in a later statement than it locks them, so that a retry is either seen or wakes them afterwards.
 */
export async function takeEndedTicks(
  session: Session,
  scheduleIds: string[],
  limit: number,
): Promise<EndedTick[]> {
  const locked = await session.query<{ id: string }>(sql`
    select ended.id from tickbook.schedules s, lateral (
      select id from tickbook.awaited_ticks a
      where schedule_id = s.id and ${hasEnded} and ${hasItsTurn}
      order by is_rerun, id
      limit ${limit}
      for update skip locked
    ) ended
    where s.id = any (${arrayOf("bigint", scheduleIds)})`);
  const ids = locked.map(({ id }) => id);
  return session.query(sql`
    select a.id, a.schedule_id, a.upstream, a.scheduled_for, a.last_scheduled_for, a.folded_timing, a.job_id,
           a.is_rerun, j.state, j.finished_at as ended_at
    from tickbook.awaited_ticks a
    left join lateral (select * from tickbook.jobs where id = a.job_id limit 1) j on true
    where a.id = any (${arrayOf("bigint", ids)}) and ${hasEnded}
    order by j.finished_at, a.id`);
}

/** For ticks that have been acted on. */
export async function closeEndedTicks(session: Session, ticks: EndedTick[]): Promise<void> {
  const mayBeRetried = ({ state }: EndedTick): boolean => state === "Failed" || state === "Deleted";
  const idsWhere = (isDormant: boolean): SQL =>
    arrayOf(
      "bigint",
      ticks.flatMap((tick) => (mayBeRetried(tick) === isDormant ? tick.id : [])),
    );
  await session.query(sql`
    with done as (delete from tickbook.awaited_ticks where id = any (${idsWhere(false)}))
    update tickbook.awaited_ticks set is_dormant = true, is_rerun = true where id = any (${idsWhere(true)})`);
}

/** For jobs that have another chance to complete. It writes open ticks too, in order to wait for whoever is closing them. */
export function wakeAwaitedTicks(jobIds: SQL): SQL {
  return sql`update tickbook.awaited_ticks set is_dormant = false where job_id = any (array(${jobIds}))`;
}

export async function listJobsToCancel(session: Session, scheduleIds: string[]): Promise<string[]> {
  const jobs = await session.query<{ id: string }>(sql`
    select job.id from tickbook.schedules s, lateral (${jobsToCancel}) job
    where s.id = any (${arrayOf("bigint", scheduleIds)})`);
  return jobs.map(({ id }) => id);
}
