import { query, type Arena } from "./arena.ts";
import { distantTick } from "./workloads/schedules.ts";

export const entriesEach = 100;
/** As many as an hourly schedule has under the default retention. The older entries' jobs were swept. */
const jobsEach = 24;

const runs = (from: number): string => `
  from tickbook.schedules s, generate_series(${from}, ${entriesEach}) seq,
    lateral (select date_trunc('hour', now()) - (${entriesEach + 1} - seq) * interval '1 hour' as tick) hourly,
    lateral (select case when seq > ${entriesEach - jobsEach} then seq * top + s.id end as job_id,
                    case when (s.id + seq) % 50 = 0 then 'Failed' else 'Completed' end as state
             from (select max(id) as top from tickbook.schedules) ids) job
  order by seq, s.id`;

// Written directly, in the order in which time would have: running a million jobs would take minutes.
const seed = `
  set session_replication_role = replica;
  set work_mem = '256MB';
  insert into tickbook.jobs (id, job, queue, input, schedule_name, scheduled_for, created_at, run_at, state,
                             claim, attempt, node, started_at, finished_at)
  select job_id, s.job, s.queue, s.input, s.name, tick, tick, tick, state, 1, 1, 'earlier', tick, tick + interval '2s'
  ${runs(entriesEach - jobsEach + 1)};
  insert into tickbook.history (schedule_id, seq, created_at, scheduled_for, source, skipped_count,
                                skipped_count_exact, job_id, final_state, started_at, finished_at)
  select s.id, seq, tick, tick, 'tick', 0, true, job_id, case when job_id is null then state end,
         case when job_id is null then tick end, case when job_id is null then tick + interval '2s' end
  ${runs(1)};
  update tickbook.schedules s
  set entry_count = h.seq, last_run_seq = h.seq, last_run_at = h.created_at, last_job_id = h.job_id
  from tickbook.history h where h.schedule_id = s.id and h.seq = ${entriesEach};
  insert into tickbook.failed_runs (schedule_name)
  select name from tickbook.schedules s join tickbook.jobs j on j.id = s.last_job_id and j.state = 'Failed';
  select setval('tickbook.jobs_id_seq', max(id)) from tickbook.jobs`;

async function makeTemplate(arena: Arena, count: number): Promise<string> {
  const { databaseUrl, prepare } = await arena.seat("tickbook");
  await prepare("store", { count, tick: distantTick() });
  await query(databaseUrl, seed);
  await query(databaseUrl, "vacuum (analyze)");
  await query(databaseUrl, "checkpoint");
  return databaseUrl;
}

const templates = new Map<number, Promise<string>>();

/** The URL of a database to copy, in which each of `count` schedules has a full history. */
export function historyTemplate(arena: Arena, count: number): Promise<string> {
  if (!templates.has(count)) templates.set(count, makeTemplate(arena, count));
  return templates.get(count)!;
}

export async function countSweepableJobs(databaseUrl: string): Promise<number> {
  const [row] = await query<{ count: number }>(
    databaseUrl,
    "select count(*)::integer from tickbook.jobs where node = 'earlier' and state = 'Completed'",
  );
  return row!.count;
}
