// A schedule's statuses as SQL, for the table under the alias `s`.
import { sql, type SQL } from "../../drizzle.ts";

/** The newest run that completed or failed. One that was cancelled, or is still under way, tells nothing. */
export const newestVerdict = sql`
  select h.seq, j.id as job_id, coalesce(j.state, h.final_state) is distinct from 'Completed' as failed
  from tickbook.history h
  left join lateral (select id, state from tickbook.jobs where id = h.job_id limit 1) j on true
  where h.schedule_id = s.id and h.seq <= s.last_run_seq and h.skip_reason is null and h.is_behind is not true
    -- With OR the planner expects hardly any to pass, and sorts the whole history where it could walk back a step.
    and case when h.has_failed then true else coalesce(j.state, h.final_state) in ('Completed', 'Failed') end
  order by h.seq desc
  limit 1`;

// For EXISTS the planner chooses between a probe for each schedule and one hashed scan of a partial index.
// IS TRUE keeps it from making a join instead, which it would plan from a blind row estimate.
export const isRunning = sql`exists (
  select from tickbook.jobs where schedule_name = s.name and schedule_name is not null and finished_at is null
) is true`;

/** Whether it has a live job that a tick would overlap. A backfill's is not one. */
export const isOccupied = sql`exists (
  select from tickbook.jobs
  where schedule_name = s.name and schedule_name is not null and finished_at is null and backfill_id is null
) is true`;

function isLastJob(state: SQL): SQL {
  return sql`exists (select from tickbook.jobs where id = s.last_job_id and state = ${state})`;
}

/** Reads the history only where the last run is under way, or was cancelled. */
export const isFailing = sql`
  case
    when s.last_job_id is null then false
    when s.last_swept_state in ('Completed', 'Failed') then s.last_swept_state = 'Failed'
    when ${isLastJob(sql`'Failed'`)} then true
    when s.last_swept_state = 'Deleted' or ${isRunning} or ${isLastJob(sql`'Deleted'`)}
      then (select failed from (${newestVerdict}) run) is true
    else false
  end`;

export const isMissed = sql`s.last_missed_seq > s.last_run_seq`;

export const isDisabled = sql`s.disabled_at is not null`;

export const isFinished = sql`s.finished_at is not null`;
