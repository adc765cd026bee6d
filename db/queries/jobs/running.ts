// What a handler is told, and what it stores as it runs.
import type { Session } from "../../database.ts";
import { sql, type SQL } from "../../drizzle.ts";
import { inMilliseconds, joinByKey, tableOf } from "../../sql.ts";
import { zoneInForce } from "../schedules/stored.ts";
import { claimColumns, type Claim } from "./leases.ts";

export interface ScheduleFacts {
  timeZone: string;
  /** Of its Completed run with the latest tick. */
  previousMs: number | null;
  /** JSON text, and empty where it is longer than was asked for. */
  previousResult: string | null;
}

/** JSON of `ScheduleFacts`, or null. A run's result is on its job while that is kept, and then on its schedule. */
export function scheduleFacts(name: SQL, mostBytes: number): SQL {
  const isKept = sql`(kept.scheduled_for >= coalesce(s.swept_completed_tick, '-infinity'))`;
  const result = sql`(case when ${isKept} then kept.result else s.swept_result end)::text`;
  const tick = sql`greatest(kept.scheduled_for, s.swept_completed_tick)`;
  return sql`(
    select json_build_object(
      'timeZone', ${zoneInForce}, 'previousMs', ${inMilliseconds(tick)},
      'previousResult', case when octet_length(${result}) > ${mostBytes} then '' else ${result} end
    )
    from tickbook.schedules s left join lateral (
      select scheduled_for, result from tickbook.jobs run
      where s.entry_count > 1 and schedule_name = s.name and finished_at is not null
        -- A literal would admit the index of expiring jobs, which a plan that was made on a small table reads whole.
        and state = (select 'Completed')
        -- Not one of a removed schedule that had this name.
        and created_at >= coalesce(s.created_at, created_at)
      order by scheduled_for desc
      limit 1
    ) kept on true
    where s.name = ${name}
  )`;
}

/** With the whole of the result. */
export async function readScheduleFacts(session: Session, name: string): Promise<ScheduleFacts | null> {
  const statement = sql`select ${scheduleFacts(sql`${name}`, 2 ** 30)} as facts`;
  return (await session.one<{ facts: ScheduleFacts | null }>(statement)).facts;
}

/** Leaves out a job that is locked, or whose claim has ended. `progress` is JSON text. */
export async function storeProgress(
  session: Session,
  reports: (Claim & { progress: string })[],
): Promise<void> {
  await session.query(sql`
    update tickbook.jobs j set progress = given.progress
    from ${tableOf("given", reports, { ...claimColumns, progress: "json" })}, lateral (
      select id from tickbook.jobs where id = given.id and claim = given.claim for no key update skip locked
    ) free
    where j.id = free.id and ${joinByKey}`);
}

/** JSON text, or null. */
export async function readCheckpoint(session: Session, id: string): Promise<string | null> {
  const [job] = await session.query<{ checkpoint: string | null }>(sql`
    select checkpoint::text from tickbook.jobs where id = ${id}`);
  return job?.checkpoint ?? null;
}

/** Gives whether the claim still held. */
export async function saveCheckpoint(
  session: Session,
  { id, claim }: Claim,
  text: string | null,
): Promise<boolean> {
  const saved = await session.query(sql`
    update tickbook.jobs set checkpoint = ${text}::json
    where id = ${id} and claim = ${claim} and state || '' = 'Processing'
    returning 1`);
  return saved.length > 0;
}
