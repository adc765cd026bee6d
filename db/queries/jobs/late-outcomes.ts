// A node that was frozen, blocked or cut off may finish an attempt after its lease has lapsed.
import type { Session } from "../../database.ts";
import { sql } from "../../drizzle.ts";
import { arrayOf, milliseconds, tableOf } from "../../sql.ts";
import { wakeAwaitedTicks } from "../schedules/awaited.ts";
import type { Outcome } from "./outcomes.ts";

export interface LateOutcome extends Outcome {
  attempt: number;
  startedAgoMs: number;
}

const lateColumns = {
  id: "bigint",
  attempt: "integer",
  state: "text",
  attemptOutcome: "text",
  error: "json",
  result: "json",
  startedAgoMs: "float8",
  ranMs: "float8",
} as const;

/** Records how each attempt really ended, in place of its crash. Gives their jobs' ids, and leaves out repeats. */
export async function amendAttempts(
  session: Session,
  node: string,
  outcomes: LateOutcome[],
): Promise<string[]> {
  const amended = await session.query<{ id: string }>(sql`
    with late as (
      select o.*, a.outcome is not null as was_crash,
             coalesce(a.started_at, ${session.now} - ${milliseconds(sql`o.started_ago_ms`)}) as started_at
      from ${tableOf("o", outcomes, lateColumns)}
      join tickbook.jobs j on j.id = o.id
      left join tickbook.attempts a on a.job_id = o.id and a.attempt = o.attempt
      -- An attempt that was claimed ahead may have no record at all.
      where coalesce(a.outcome = 'crashed', j.attempt <> o.attempt or j.started_at is null)
    ), recorded as (
      insert into tickbook.attempts (job_id, attempt, outcome, node, started_at, finished_at, error, result, ends_job)
      select id, attempt, attempt_outcome, ${node}, started_at, started_at + ${milliseconds(sql`ran_ms`)},
             error, result, state <> 'Enqueued'
      from late
      on conflict (job_id, attempt) do update
      set outcome = excluded.outcome, finished_at = excluded.finished_at, error = excluded.error,
          result = excluded.result, ends_job = excluded.ends_job
    )
    update tickbook.jobs j
    set crashes = greatest(j.crashes - late.was_crash::integer, 0),
        failures = j.failures + (late.attempt_outcome = 'failed')::integer
    from late
    where j.id = late.id and late.started_at >= coalesce(j.retried_at, late.started_at)
    returning j.id`);
  return amended.map(({ id }) => id);
}

export interface LateEnding {
  id: string;
  state: "Completed" | "Failed";
  /** JSON text. */
  error: string | null;
  /** It had been failed as crashed. */
  wasFailed: boolean;
}

/** Ends those of the jobs that would run again, or were failed as crashed, although a late attempt has ended them. */
export function endByLateAttempts(session: Session, ids: string[]): Promise<LateEnding[]> {
  return session.query(sql`
    with awaited as (${wakeAwaitedTicks(sql`select unnest(${arrayOf("bigint", ids)})`)})
    update tickbook.jobs j
    set state = case late.outcome when 'completed' then 'Completed' else 'Failed' end, waiting_for = null,
        attempt = (select max(attempt) from tickbook.attempts where job_id = j.id),
        node = late.node, started_at = late.started_at, finished_at = late.finished_at,
        error = late.error, result = late.result
    from (
      select distinct on (job_id) a.*, job.state = 'Failed' as was_failed
      from tickbook.attempts a join tickbook.jobs job on job.id = a.job_id
      where a.job_id = any (${arrayOf("bigint", ids)}) and ends_job
        and a.started_at >= coalesce(job.retried_at, a.started_at)
      order by job_id, outcome = 'completed' desc, a.attempt desc
    ) late
    where j.id = late.job_id and (j.state = 'Enqueued' or j.state = 'Failed' and j.error ->> 'name' = 'CrashError')
    returning j.id, j.state, j.error::text, late.was_failed`);
}
