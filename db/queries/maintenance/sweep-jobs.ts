import type { Session } from "../../database.ts";
import { sql, type SQL } from "../../drizzle.ts";
import { instant, milliseconds } from "../../sql.ts";
import { allEntries, jobErrorMessage, jobErrorName } from "../book/entries.ts";

const isExpiring = sql`state in ('Completed', 'Deleted')`;
/** The order of the index `jobs_expiring`. */
const oldestFirst = sql`order by app, finished_at, id`;

/** A schedule has yet to learn how the job `j` ended. */
const isAwaited = sql`exists (select from tickbook.awaited_ticks where job_id = j.id and not is_dormant) is true`;

/** Whether the job `j` is the one that its schedule's next run is given as `previous`. */
const isLastCompleted = sql`j.id = (
  select id from tickbook.jobs where schedule_name = j.schedule_name and state = 'Completed' and finished_at is not null
  order by scheduled_for desc limit 1
)`;

/** Null where it is not known. */
export type Owner = string | null;

function belongsTo(app: Owner): SQL {
  return app === null ? sql`app is null` : sql`app = ${app}`;
}

/** The apps that have jobs to sweep. It hops through the index from app to app, however many jobs each has. */
export async function listOwners(session: Session, withFailed: boolean): Promise<Owner[]> {
  const owners = await session.query<{ app: Owner }>(sql`
    with recursive owners (app) as (
      (select app from tickbook.jobs where ${isExpiring} order by app limit 1)
      union all
      select (select app from tickbook.jobs where ${isExpiring} and app > owners.app order by app limit 1)
      from owners where app is not null
    )
    select app from owners where app is not null
    union (select app from tickbook.jobs where ${isExpiring} and app is null ${oldestFirst} limit 1)
    ${withFailed ? sql`union select app from tickbook.jobs where state = 'Failed'` : sql``}`);
  return owners.map(({ app }) => app);
}

/**
 * Deletes a batch of jobs, and stamps each one's state and error onto its entry in the same statement. Locking a job
 * checks it again, so one that was just retried stays. Nothing waits for a lock: what is busy is left for next time.
 */
async function sweep(session: Session, expiredJobs: SQL, limit: number): Promise<number> {
  const stamp = sql`
    set job_id = null, final_state = deleted.state, started_at = deleted.started_at, finished_at = deleted.finished_at,
        error_name = deleted.error_name, error_message = deleted.error_message
    from deleted
    where h.job_id = deleted.id`;
  const { count } = await session.one<{ count: number }>(sql`
    with expired as materialized (
      select id, is_last_completed, coalesce(
        (select schedule_id from ${allEntries} e where job_id = job.id limit 1),
        (select id from tickbook.schedules where is_last_completed and name = job.schedule_name and created_at <= job.created_at)
      ) as schedule_id
      from (
        select id, schedule_name, created_at, schedule_name is not null and ${isLastCompleted} as is_last_completed
        from tickbook.jobs j where not ${isAwaited} and ${expiredJobs} limit ${limit} for update skip locked
      ) job
    ), locked as materialized (
      -- An entry that was filed since this statement began is out of its sight.
      select seen.id from tickbook.schedules seen, lateral (
        select from tickbook.schedules where id = seen.id and trimmed_count = seen.trimmed_count for update skip locked
      ) unfiled
      where seen.id = any (array(select schedule_id from expired))
    ), deleted as (
      delete from tickbook.jobs j
      where id = any (array(select id from expired where schedule_id is null or schedule_id in (select id from locked)))
      returning id, job, key, state, scheduled_for, started_at, finished_at, result,
                ${jobErrorName} as error_name, ${jobErrorMessage} as error_message
    ), unkeyed as (
      delete from tickbook.job_keys where ctid = any (array(
        select own.ctid from deleted, lateral (
          select ctid from tickbook.job_keys
          where key = deleted.key and job = deleted.job and job_id = deleted.id and held_until is null
          for update skip locked
        ) own
        where deleted.key is not null
      ))
    ), forgotten as (
      delete from tickbook.awaited_ticks where job_id = any (array(select id from deleted))
    ), stamped as (
      update tickbook.history h ${stamp} returning h.schedule_id, h.seq, h.final_state
    ), stamped_in_book as (
      update tickbook.book h ${stamp}
    ), news as (
      select schedule_id, seq, final_state, null::timestamptz as tick, null::text as result from stamped
      union all
      select (select schedule_id from expired where id = deleted.id), null, null, scheduled_for, result::text
      from deleted where (id in (select id from expired where is_last_completed)) is true
    ), digested as (
      update tickbook.schedules s
      set last_swept_state = coalesce(digest.state, s.last_swept_state),
          swept_completed_tick = coalesce(digest.tick, s.swept_completed_tick),
          swept_result = case when digest.tick is null then s.swept_result else digest.result::json end
      from (
        select schedule_id, max(final_state) as state, max(tick) as tick, max(result) as result
        from news, lateral (select * from tickbook.schedules where id = news.schedule_id limit 1) own
        where seq = own.last_run_seq or tick >= coalesce(own.swept_completed_tick, tick)
        group by schedule_id
      ) digest
      where s.id = digest.schedule_id
    )
    select count(*)::integer from deleted`);
  return count;
}

export function sweepOldJobs(session: Session, app: Owner, keepMs: number, limit: number): Promise<number> {
  const isOld = sql`finished_at <= ${session.now} - ${milliseconds(keepMs)}`;
  return sweep(session, sql`${isExpiring} and ${belongsTo(app)} and ${isOld} ${oldestFirst}`, limit);
}

export function sweepOldFailedJobs(
  session: Session,
  app: Owner,
  keepMs: number,
  limit: number,
): Promise<number> {
  return sweep(
    session,
    sql`state = 'Failed' and ${belongsTo(app)} and finished_at <= ${session.now} - ${milliseconds(keepMs)}`,
    limit,
  );
}

export interface Cutoff {
  finishedAt: Date;
  id: string;
}

/** The app's newest expiring job beyond the cap, if there is one. */
export async function findCapCutoff(session: Session, app: Owner, cap: number): Promise<Cutoff | undefined> {
  const [cutoff] = await session.query<Cutoff>(sql`
    select finished_at, id from tickbook.jobs
    -- The span of the ids usually shows at once that there is nothing to count.
    where ${isExpiring} and ${belongsTo(app)} and (select max(id) - min(id) from tickbook.jobs) >= ${cap}
    order by app desc, finished_at desc, id desc
    offset ${cap} limit 1`);
  return cutoff;
}

export function sweepJobsUpTo(
  session: Session,
  app: Owner,
  { finishedAt, id }: Cutoff,
  limit: number,
): Promise<number> {
  const isBeyond = sql`(finished_at, id) <= (${instant(finishedAt)}, ${id}::bigint)`;
  return sweep(session, sql`${isExpiring} and ${belongsTo(app)} and ${isBeyond} ${oldestFirst}`, limit);
}
