import { sql } from "drizzle-orm/sql/sql";
import type { Session } from "../../database.ts";
import { joinByKey, milliseconds, tableOf } from "../../sql.ts";
import type { AttemptOutcome, FinalState } from "../../vocabulary.ts";
import { claimColumns, type Claim } from "./leases.ts";

/** What becomes of a claimed job. */
export interface Verdict {
  state: FinalState | "Enqueued";
  /** Absent where the handler never started, which gives the attempt back. */
  attemptOutcome?: Exclude<AttemptOutcome, "running">;
  /** JSON text. */
  error?: string;
  /** JSON text. */
  result?: string | null;
  deletedReason?: string;
  waitingFor?: string;
  /** Absent keeps the job's place in its queue. */
  retryInMs?: number;
}

export interface Outcome extends Claim, Verdict {
  /** From the claim until the handler started. */
  waitedMs?: number;
  /** Absent where nobody knows when the attempt ended. */
  ranMs?: number;
}

const outcomeColumns = {
  ...claimColumns,
  state: "text",
  attemptOutcome: "text",
  error: "json",
  result: "json",
  deletedReason: "text",
  waitingFor: "text",
  retryInMs: "float8",
  waitedMs: "float8",
  ranMs: "float8",
} as const;

/**
 * Writes each outcome whose claim still holds; a job that was cancelled meanwhile becomes Deleted. Gives the ids
 * of the jobs that it left Failed.
 */
export async function storeOutcomes(session: Session, outcomes: Outcome[]): Promise<Set<string>> {
  const { now } = session;
  const startedAt = sql`j.started_at + ${milliseconds(sql`coalesce(o.waited_ms, 0)`)}`;
  const endedAt = sql`coalesce(${startedAt} + ${milliseconds(sql`o.ran_ms`)}, ${now})`;
  const goesOn = sql`(o.state = 'Enqueued' and j.cancelled_by is null)`;
  const { failedIds } = await session.one<{ failedIds: string | null }>(sql`
    with stored as (
      update tickbook.jobs j
      set state = case when j.cancelled_by is null then o.state else 'Deleted' end,
          deleted_reason = coalesce('Cancelled by ' || j.cancelled_by, o.deleted_reason),
          waiting_for = case when ${goesOn} then o.waiting_for end,
          run_at = coalesce(${now} + ${milliseconds(sql`o.retry_in_ms`)}, j.run_at),
          lease_until = null,
          attempt = j.attempt - (o.attempt_outcome is null)::integer,
          failures = j.failures + (o.attempt_outcome is not distinct from 'failed')::integer,
          crashes = j.crashes + (o.attempt_outcome is not distinct from 'crashed')::integer,
          started_at = case when o.attempt_outcome is not null then ${startedAt} end,
          finished_at = case when not ${goesOn} then ${endedAt} end,
          error = case when o.attempt_outcome is null then coalesce(o.error, j.error) else o.error end,
          result = o.result
      from ${tableOf("o", outcomes, outcomeColumns)}
      -- "|| ''" keeps the planner on the primary key, and off the index of every Processing job.
      where j.id = o.id and j.claim = o.claim and j.state || '' = 'Processing' and ${joinByKey}
      returning j.id, j.state, j.attempt, j.node, j.started_at, j.error, o.attempt_outcome, o.ran_ms
    ), archived as (
      -- The job's row tells the story of a last attempt, but for how a node came to drop it.
      insert into tickbook.attempts (job_id, attempt, outcome, node, started_at, finished_at, error)
      select id, attempt, attempt_outcome, node, started_at,
             coalesce(started_at + ${milliseconds(sql`ran_ms`)}, ${now}), error
      from stored
      where attempt_outcome is not null and (state = 'Enqueued' or attempt_outcome in ('crashed', 'interrupted'))
    )
    select string_agg(id::text, ',') as failed_ids from stored where state = 'Failed'`);
  return new Set(failedIds?.split(","));
}
