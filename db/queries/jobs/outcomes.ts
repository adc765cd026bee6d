import type { Session } from "../../database.ts";
import { sql, type SQL } from "../../drizzle.ts";
import { milliseconds, tableOf, waitsAtMost } from "../../sql.ts";
import type { AttemptOutcome, FinalState } from "../../vocabulary.ts";
import { claimColumns, holdsClaim, type Claim } from "./leases.ts";

/** What becomes of a claimed job. */
export interface Verdict {
  state: FinalState | "Enqueued";
  /** Absent where the handler never started, which gives the attempt back. */
  attemptOutcome?: Exclude<AttemptOutcome, "running">;
  /** Nobody knows whether it started: no attempt is recorded, and its number is not used again. */
  isDropped?: boolean;
  /** JSON text. */
  error?: string;
  /** JSON text. */
  result?: string | null;
  deletedReason?: string;
  /** Follows "Cancelled by someone". */
  cancelRemark?: string;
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
  isDropped: "boolean",
  error: "json",
  result: "json",
  deletedReason: "text",
  cancelRemark: "text",
  waitingFor: "text",
  retryInMs: "float8",
  waitedMs: "float8",
  ranMs: "float8",
} as const;

export interface Receipt {
  /** The jobs that were left Failed. */
  failedIds: Set<string>;
  /** The outcomes whose claim had ended: by a rescue, or by an earlier write whose reply was lost. */
  refused: Set<Outcome>;
}

const startedAt = sql`j.started_at + ${milliseconds(sql`coalesce(o.waited_ms, 0)`)}`;

function endedAt({ now }: Session): SQL {
  return sql`coalesce(${startedAt} + ${milliseconds(sql`o.ran_ms`)}, ${now})`;
}

/** What `writeAnyOutcomes` comes to where all have completed, as in most batches. It is an eighth faster. */
function writeCompletions(session: Session, outcomes: Outcome[], isWritable: SQL): SQL {
  const { result, waitedMs, ranMs } = outcomeColumns;
  return sql`
    with stored as (
      update tickbook.jobs j
      set state = 'Completed', lease_until = null, waiting_claim = null, error = null, result = o.result,
          started_at = ${startedAt}, finished_at = ${endedAt(session)}
      from ${tableOf("o", outcomes, { ...claimColumns, result, waitedMs, ranMs })}
      where ${isWritable}
      returning j.id, j.state, o.ordinal
    )`;
}

function writeAnyOutcomes(session: Session, outcomes: Outcome[], isWritable: SQL): SQL {
  const { now } = session;
  const goesOn = sql`(o.state = 'Enqueued' and j.cancelled_by is null)`;
  const isCancelled = sql`(j.cancelled_by is not null and o.state <> 'Completed')`;
  return sql`
    with stored as (
      update tickbook.jobs j
      set state = case when ${isCancelled} then 'Deleted' else o.state end,
          deleted_reason = case when ${isCancelled} then 'Cancelled by ' || j.cancelled_by || coalesce(o.cancel_remark, '')
                                else o.deleted_reason end,
          waiting_for = case when ${goesOn} then o.waiting_for end,
          run_at = coalesce(${now} + ${milliseconds(sql`o.retry_in_ms`)}, j.run_at),
          lease_until = null,
          waiting_claim = case when o.is_dropped then j.waiting_claim end,
          attempt = j.attempt - (o.attempt_outcome is null and o.is_dropped is not true)::integer,
          failures = j.failures + (o.attempt_outcome is not distinct from 'failed')::integer,
          crashes = j.crashes + (o.attempt_outcome is not distinct from 'crashed')::integer,
          started_at = case when o.attempt_outcome is not null then ${startedAt} end,
          finished_at = case when not ${goesOn} then ${endedAt(session)} end,
          error = case when o.attempt_outcome is null then coalesce(o.error, j.error) else o.error end,
          result = o.result
      from ${tableOf("o", outcomes, outcomeColumns)}
      where ${isWritable}
      returning j.id, j.state, j.attempt, j.node, j.started_at, j.error, o.attempt_outcome, o.ran_ms, o.ordinal
    ), archived as (
      -- The job's row tells the story of a last attempt, but for how a node came to drop it.
      insert into tickbook.attempts (job_id, attempt, outcome, node, started_at, finished_at, error)
      select id, attempt, attempt_outcome, node, started_at,
             coalesce(started_at + ${milliseconds(sql`ran_ms`)}, ${now}), error
      from stored
      where attempt_outcome is not null and (state = 'Enqueued' or attempt_outcome in ('crashed', 'interrupted'))
    )`;
}

/** Writes each outcome whose claim still holds. A job that was cancelled meanwhile becomes Deleted, unless it completed. */
export async function storeOutcomes(
  session: Session,
  outcomes: Outcome[],
  lockWaitMs?: number,
): Promise<Receipt> {
  const isWritable = lockWaitMs ? sql`${holdsClaim("o")} and ${waitsAtMost(lockWaitMs)}` : holdsClaim("o");
  const write = outcomes.every(({ state }) => state === "Completed") ? writeCompletions : writeAnyOutcomes;
  const { failedIds, storedOrdinals } = await session.one<{
    failedIds: string | null;
    storedOrdinals: number[] | null;
  }>(sql`
    ${write(session, outcomes, isWritable)}
    select string_agg(id::text, ',') filter (where state = 'Failed') as failed_ids,
           case when count(*) < ${outcomes.length} then (select coalesce(json_agg(ordinal), '[]') from stored) end as stored_ordinals
    from stored`);
  const stored = new Set(storedOrdinals);
  return {
    failedIds: new Set(failedIds?.split(",")),
    refused: new Set(storedOrdinals && outcomes.filter((_outcome, index) => !stored.has(index + 1))),
  };
}

/** The ids of the jobs that these very outcomes have already left Failed. */
export async function findStoredFailures(session: Session, outcomes: Outcome[]): Promise<string[]> {
  const found = await session.query<{ id: string }>(sql`
    select j.id from ${tableOf("o", outcomes, { ...claimColumns, error: "text" })}
    join tickbook.jobs j on j.id = o.id and j.claim = o.claim and j.state = 'Failed' and j.error::text = o.error`);
  return found.map(({ id }) => id);
}
