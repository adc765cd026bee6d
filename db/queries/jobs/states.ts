// Job states as SQL, for the table under the alias `j`. Each is spelt as its partial index spells it.
import type { Session } from "../../database.ts";
import { sql, type SQL } from "../../drizzle.ts";
import { externalWork, type JobState } from "../../vocabulary.ts";

export const isClaimable = sql`j.state = 'Enqueued' and j.waiting_for is null`;
export const isWaiting = sql`(${isClaimable} or j.waiting_for is not null)`;

/** A run that a ping reported. No node holds it. */
export const isExternal = sql.raw(`j.queue = '${externalWork}'`);

export function shownState({ now }: Session): SQL {
  return sql`case when j.state = 'Enqueued' and j.run_at > ${now} then 'Scheduled' else j.state end`;
}

export function isInState({ now }: Session, state: JobState): SQL {
  if (state === "Scheduled") return sql`${isClaimable} and j.run_at > ${now}`;
  if (state === "Enqueued") return sql`${isWaiting} and j.run_at <= ${now}`;
  return sql`j.state = ${state}`;
}

/** The outcome of the attempt on the job's own row. */
export const currentOutcome = sql`
  case j.state when 'Processing' then 'running' when 'Completed' then 'completed'
               when 'Failed' then 'failed' else 'cancelled' end`;
