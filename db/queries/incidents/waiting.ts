import type { Session } from "../../database.ts";
import { sql, type SQL } from "../../drizzle.ts";
import { allOf, arrayOf, inMilliseconds, milliseconds, tableOf } from "../../sql.ts";
import { isClaimable } from "../jobs/states.ts";
import { hasBlockedATick, isLiveRun } from "./runs.ts";
import { isInScope, type Scope } from "./scope.ts";

export interface Route {
  job: string;
  queue: string;
}

export interface RouteUse extends Route {
  dueJobs: number;
  /** Schedules' jobs that wait for a retry or at a gate. */
  deferredJobs: number;
  longestWaitMs: number;
  /** Since its queue was last resumed, if it ever was. */
  resumedMs: number | null;
  /** The active schedules that use it. */
  schedules: number;
  /** Up to two of those. */
  scheduleNames: string[];
  /** Up to two of the schedules whose jobs are waiting. */
  jobOwners: string[];
}

/** Unlike a list of the first few, it needs no sorting. */
function firstAndLast(name: SQL): SQL {
  const [first, last] = [sql`min(${name} collate "C")`, sql`max(${name} collate "C")`];
  return sql`to_json(array_remove(array[${first}, nullif(${last}, ${first})], null))`;
}

/** Every pair of job type and queue that an active schedule or a waiting job needs a node for. */
export function listRoutes(session: Session, { scheduleName }: Scope): Promise<RouteUse[]> {
  const { now } = session;
  const isDue = sql`(${isClaimable} and run_at <= ${now})`;
  const isWanted = allOf(
    sql`${isDue} or (${isLiveRun} and j.state = 'Enqueued')`,
    scheduleName !== undefined && sql`${isLiveRun} and j.schedule_name = ${scheduleName}`,
  );
  return session.query(sql`
    select job, queue, coalesce(due_jobs, 0) as due_jobs, coalesce(deferred_jobs, 0) as deferred_jobs,
           coalesce(longest_wait_ms, 0) as longest_wait_ms, coalesce(job_owners, '[]') as job_owners,
           coalesce(schedules, 0) as schedules, coalesce(schedule_names, '[]') as schedule_names,
           case when due_jobs > 0 then (
             select ${inMilliseconds(sql`${now} - max(at)`)} from tickbook.audit
             where target = queue and target_type = 'queue' and action = 'resume'
           ) end as resumed_ms
    from (
      select job, queue, count(*) filter (where ${isDue})::integer as due_jobs,
             count(*) filter (where not ${isDue})::integer as deferred_jobs,
             ${inMilliseconds(sql`${now} - min(run_at) filter (where ${isDue})`)} as longest_wait_ms,
             ${firstAndLast(sql`schedule_name`)} as job_owners
      from tickbook.jobs j where ${isWanted}
      group by job, queue
    ) waiting full join (
      select job, queue, count(*)::integer as schedules, ${firstAndLast(sql`name`)} as schedule_names
      from tickbook.schedules s
      where disabled_at is null and retired_at is null and finished_at is null and external is null
        and ${isInScope({ scheduleName })}
      group by job, queue
    ) scheduled using (job, queue)
    order by job, queue`);
}

/** True where the schedule, or a job of it that is waiting, meets the condition. */
function uses(condition: (table: SQL) => SQL): SQL {
  return sql`(${condition(sql`s`)} or exists (
    select from tickbook.jobs j
    where j.schedule_name = s.name and ${isLiveRun} and j.state = 'Enqueued' and ${condition(sql`j`)}
  ) is true)`;
}

export function usesRoute(routes: Partial<Route>[]): SQL {
  if (routes.length === 0) return sql`false`;
  const given = tableOf("route", routes, { job: "text", queue: "text" });
  return uses((table) => sql`(${table}.job, ${table}.queue) in (select job, queue from ${given})`);
}

export function usesQueue(queues: string[]): SQL {
  if (queues.length === 0) return sql`false`;
  return uses((table) => sql`${table}.queue = any (${arrayOf("text", queues)})`);
}

export interface Pause {
  queue: string;
  pausedBy: string;
  pausedMs: number;
  note: string | null;
  until: Date | null;
}

export function listPauses(session: Session): Promise<Pause[]> {
  return session.query(sql`
    select name as queue, paused_by, note, until, ${inMilliseconds(sql`${session.now} - paused_at`)} as paused_ms
    from tickbook.paused_queues order by name collate "C"`);
}

export interface HeldJob extends Route {
  name: string;
  jobId: string;
  ageMs: number;
  /** Null while it runs, or is about to. */
  waitsFor: "gate" | "retry" | null;
}

/** Old jobs that have been tried or parked, and for whose sake a tick has been skipped. */
export function listHeldJobs(session: Session, scope: Scope, leastAgeMs: number): Promise<HeldJob[]> {
  const { now } = session;
  const age = sql`${now} - coalesce(j.retried_at, j.created_at)`;
  return session.query(sql`
    select s.name, j.id as job_id, j.job, j.queue, ${inMilliseconds(age)} as age_ms,
           case when j.waiting_for is not null then 'gate' when j.run_at > ${now} then 'retry' end as waits_for
    from tickbook.jobs j join tickbook.schedules s on s.name = j.schedule_name
    where ${isLiveRun} and (j.claim > 0 or j.waiting_for is not null) and ${age} >= ${milliseconds(leastAgeMs)}
      and ${isInScope(scope)} and ${hasBlockedATick}
    order by s.name collate "C"`);
}
