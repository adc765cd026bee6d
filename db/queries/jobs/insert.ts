import type { Session } from "../../database.ts";
import { sql, type SQL } from "../../drizzle.ts";
import { columnList, milliseconds, tableOf } from "../../sql.ts";

export interface NewJob {
  job: string;
  queue: string;
  /** JSON text, or null for no input. */
  input: string | null;
  runAt: Date | undefined;
  priority?: number;
  fairGroup?: string;
  traceParent?: string;
  key?: string;
  keyForMs?: number;
}

const plainColumns = { job: "text", queue: "text", input: "json" } as const;
const allColumns = {
  ...plainColumns,
  priority: "integer",
  fairGroup: "text",
  traceParent: "text",
  key: "text",
} as const;

function times({ now }: Session): SQL {
  return sql`${now}, coalesce(run_at, ${now}), greatest(run_at, ${now})`;
}

/** For jobs without keys. Gives the ids in the order of the jobs. */
export async function insertJobs(session: Session, app: string, jobs: NewJob[]): Promise<string[]> {
  const isPlain = jobs.every(({ priority, traceParent }) => (priority ?? traceParent) === undefined);
  const columns = isPlain ? plainColumns : allColumns;
  const { ids } = await session.one<{ ids: string }>(sql`
    with inserted as (
      insert into tickbook.jobs (app, ${columnList(columns)}, created_at, scheduled_for, run_at)
      select ${app}, ${columnList(columns)}, ${times(session)}
      from ${tableOf("given", jobs, { ...columns, runAt: "timestamptz" })}
      order by ordinal
      returning id
    )
    select string_agg(id::text, ',' order by id) as ids from inserted`);
  return ids.split(",");
}

/** Gives an empty id in the place of each job whose key has a row. It waits for a transaction that is taking the same key. */
export async function insertUnlessKeyed(session: Session, app: string, jobs: NewJob[]): Promise<string[]> {
  const given = tableOf("given", jobs, { ...allColumns, runAt: "timestamptz", keyForMs: "float8" });
  const { ids } = await session.one<{ ids: string }>(sql`
    with given as materialized (select *, nextval('tickbook.jobs_id_seq') as id from ${given}),
    taken as (
      insert into tickbook.job_keys (key, job, job_id, held_until)
      select key, job, id, ${session.now} + ${milliseconds(sql`key_for_ms`)} from given where key is not null
      order by key collate "C", job collate "C", ordinal
      on conflict do nothing
      returning job_id
    ), decided as materialized (
      select *, key is null or id in (select job_id from taken) as is_made from given
    ), inserted as (
      insert into tickbook.jobs (id, app, ${columnList(allColumns)}, created_at, scheduled_for, run_at)
      select id, ${app}, ${columnList(allColumns)}, ${times(session)} from decided where is_made
    )
    select string_agg(case when is_made then id::text else '' end, ',' order by ordinal) as ids from decided`);
  return ids.split(",");
}
