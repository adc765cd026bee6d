import type { Session } from "../../database.ts";
import { sql } from "../../drizzle.ts";
import { arrayOf } from "../../sql.ts";
import type { JobState } from "../../vocabulary.ts";
import { wakeAwaitedTicks } from "../schedules/awaited.ts";
import { jobMatches, type JobCriteria } from "./list.ts";
import { currentOutcome, isExternal, shownState } from "./states.ts";

export interface SelectedJob {
  id: string;
  scheduleName: string | null;
}

/** One batch of a selection, downwards from `beforeId`, so that jobs made meanwhile are left out. */
export function selectJobs(
  session: Session,
  criteria: JobCriteria,
  beforeId: string | undefined,
  limit: number,
): Promise<SelectedJob[]> {
  return session.query(sql`
    select id, schedule_name from tickbook.jobs j
    where ${jobMatches(session, criteria)} and ${beforeId === undefined ? sql`true` : sql`id < ${beforeId}`}
    order by id desc
    limit ${limit}`);
}

export interface StateChange {
  id: string;
  from: JobState;
}

/** Waiting jobs become Deleted. Running ones are marked, for their worker to abort. */
export function cancelJobs(session: Session, ids: string[], actor: string): Promise<StateChange[]> {
  return session.query(sql`
    with live as (
      select id, ${shownState(session)} as state, j.state = 'Processing' and not ${isExternal} as is_held
      from tickbook.jobs j
      where id = any (${arrayOf("bigint", ids)}) and finished_at is null and cancelled_by is null
      order by id
      for no key update
    )
    update tickbook.jobs j
    set cancelled_by = ${actor},
        waiting_for = null,
        state = case when live.is_held then j.state else 'Deleted' end,
        lease_until = case when live.is_held then j.lease_until end,
        deleted_reason = case when not live.is_held then 'Cancelled by ' || ${actor} end,
        finished_at = case when not live.is_held then ${session.now} end
    from live
    where j.id = live.id
    returning j.id, live.state as "from"`);
}

/** Gives Failed and Deleted jobs a fresh allowance of retries. Their attempt numbers go on. Lock their schedules first. */
export function retryJobs(session: Session, ids: string[]): Promise<StateChange[]> {
  return session.query(sql`
    with ended as (
      select *, ${currentOutcome} as outcome from tickbook.jobs j
      where id = any (${arrayOf("bigint", ids)}) and state in ('Failed', 'Deleted') and not ${isExternal}
      order by id
      for no key update
    ), archived as (
      insert into tickbook.attempts (job_id, attempt, outcome, node, started_at, finished_at, error, result)
      select id, attempt, outcome, node, started_at, finished_at, error, result from ended
      where started_at is not null
      on conflict do nothing
    ), remembered as (
      update tickbook.history set has_failed = true
      where job_id = any (array(select id from ended where state = 'Failed'))
    ), awaited as (${wakeAwaitedTicks(sql`select id from ended`)})
    update tickbook.jobs j
    set state = 'Enqueued', run_at = ${session.now}, retried_at = ${session.now}, failures = 0, crashes = 0,
        cancelled_by = null, deleted_reason = null, started_at = null, finished_at = null, error = null, result = null
    from ended
    where j.id = ended.id
    returning j.id, ended.state as "from"`);
}
