// Entries, whether the history still holds them or they have been filed in the book. The fragments expect one under
// the alias `e`, its job as `j` and its schedule as `s`.
import type { Session } from "../../database.ts";
import { sql, type SQL } from "../../drizzle.ts";
import { entryColumns } from "../../schema/history.ts";
import { columnList } from "../../sql.ts";
import type { EntrySource, JobState, SkipReason, TickOutcome } from "../../vocabulary.ts";
import { shownState } from "../jobs/states.ts";

const common = columnList(entryColumns);

/** The columns of `allEntries`, from a row of the history. */
export const keptColumns = sql`
  ${common}, greatest(skipped_count, 1) as tick_count, skipped_count_exact as is_exact, false as is_filed`;

/** An entry moves in one statement, so it is in exactly one of the two. */
export const allEntries = sql`(
  select ${keptColumns} from tickbook.history
  union all
  select ${common}, tick_count, true, true from tickbook.book
)`;

export const itsJob = sql`left join lateral (select * from tickbook.jobs where id = e.job_id limit 1) j on true`;

export const lastTick = sql`coalesce(e.last_scheduled_for, e.scheduled_for)`;

export const isRerun = sql`e.source in ('replay', 'backfill')`;

/** No fold in the book is longer than a day, on any clock. */
const longestFiledFold = sql`interval '2 days'`;

/** Whether any of its ticks may be at or after `from`. */
export function reaches(from: SQL): SQL {
  return sql`${lastTick} >= ${from} and (not e.is_filed or e.scheduled_for > ${from} - ${longestFiledFold})`;
}

/** A job that was deleted by hand counts as cancelled, since nothing says how it ended. */
export const outcome = sql`
  case when e.skip_reason is not null then 'skipped'
       else case coalesce(j.state, e.final_state, 'Deleted')
         when 'Completed' then 'completed' when 'Failed' then 'failed' when 'Deleted' then 'cancelled' else 'live'
       end
  end`;

/** What an entry keeps of the error of the job `j`: its name and its first line. */
export const jobErrorName = sql`case when j.state = 'Failed' then left(j.error ->> 'name', 100) end`;
export const jobErrorMessage = sql`
  case when j.state = 'Failed' then left(coalesce(substring(j.error ->> 'message' from '\\S[^\\r\\n]*'), ''), 300) end`;

export const errorName = sql`coalesce(${jobErrorName}, e.error_name)`;
export const errorMessage = sql`coalesce(${jobErrorMessage}, e.error_message)`;

/** Ticks that fared alike: one, or a fold. */
export interface Span {
  seq: number;
  source: EntrySource;
  scheduledFor: Date;
  lastScheduledFor: Date | null;
  foldedTiming: string | null;
  tickCount: number;
  /** False where there are at least so many. */
  isExact: boolean;
  outcome: TickOutcome;
  skipReason: SkipReason | null;
  finishedAt: Date | null;
}

export interface StoredEntry extends Span {
  scheduleId: string;
  createdAt: Date;
  skippedFor: string | null;
  blockedByJobId: string | null;
  backfillId: string | null;
  jobId: string | null;
  state: JobState | null;
  startedAt: Date | null;
  errorName: string | null;
  errorMessage: string | null;
  /** Of the newest replay or backfill that has since run its last tick again. */
  laterOutcome: TickOutcome | null;
}

/** It takes the aliases of the entry that it finds for itself, so the outer one's keys come in under another. */
const laterOutcome = sql`
  case when e.source <> 'manual' and ${outcome} <> 'completed' then (
    select later.outcome from (select e.schedule_id, ${lastTick} as tick, e.seq) own, lateral (
      select ${outcome} as outcome from ${allEntries} e ${itsJob}
      where e.schedule_id = own.schedule_id and e.scheduled_for = own.tick and e.seq > own.seq
        and e.source <> 'manual' and ${isRerun}
      order by e.seq desc
      limit 1
    ) later
  ) end`;

/** Those of a `StoredEntry`. */
export function shownColumns(session: Session): SQL {
  return sql`
    e.schedule_id, e.seq, e.created_at, e.source, e.scheduled_for, e.last_scheduled_for, e.folded_timing::text,
    e.tick_count, e.is_exact, ${outcome} as outcome, e.skip_reason, e.skipped_for, e.blocked_by_job_id, e.backfill_id,
    j.id as job_id, coalesce(${shownState(session)}, e.final_state) as state,
    coalesce(j.started_at, e.started_at) as started_at, coalesce(j.finished_at, e.finished_at) as finished_at,
    ${errorName} as error_name, ${errorMessage} as error_message, ${laterOutcome} as later_outcome`;
}
