import type { Session } from "../../database.ts";
import { sql } from "../../drizzle.ts";
import { allOf, arrayOf, firstRows, inMilliseconds, instant } from "../../sql.ts";
import { withCalendars } from "../calendars/versions.ts";
import { isHomeOf } from "../system/environment.ts";
import { passColumns, timingInForce, type PassSchedule, type TimingFields } from "./stored.ts";

/** The expression of the index `schedules_due`. */
export const dueAt = sql`least(s.next_tick, s.disabled_until)`;

export interface DueSchedule extends PassSchedule {
  dueAtMs: number;
  /** The database's time when the pass read its first batch. */
  nowMs: number;
}

/** The batch that follows the schedule `after`. Takes no locks: the commit checks each schedule's version instead. */
export async function findDue(
  session: Session,
  limit: number,
  after?: DueSchedule,
  environment?: string,
): Promise<DueSchedule[]> {
  const now = after ? instant(new Date(after.nowMs)) : session.now;
  const isWanted = allOf(
    sql`${dueAt} <= ${now}`,
    isHomeOf(environment),
    after && sql`(${dueAt}, s.id) > (${instant(new Date(after.dueAtMs))}, ${after.id}::bigint)`,
  );
  const due = await session.query<DueSchedule>(sql`
    select ${passColumns}, ${inMilliseconds(dueAt)} as due_at_ms, ${inMilliseconds(now)} as now_ms
    from tickbook.schedules s
    where ${isWanted}
    order by ${dueAt}, s.id
    ${firstRows(limit)}`);
  return withCalendars(session, due);
}

/**
 * Those that cannot wait for the end of a pass that began at `sinceMs`: the due ones that tick most often, and the ones
 * that have fallen due last. One that was due at the start is judged as of then, as it would be in its turn.
 */
export async function findPressing(
  session: Session,
  limit: number,
  sinceMs: number,
  environment?: string,
): Promise<DueSchedule[]> {
  const { now } = session;
  const since = instant(new Date(sinceMs));
  const judgedAt = sql`case when ${dueAt} <= ${since} then ${since} else ${now} end`;
  const due = await session.query<DueSchedule>(sql`
    select ${passColumns}, ${inMilliseconds(dueAt)} as due_at_ms, ${inMilliseconds(judgedAt)} as now_ms
    from tickbook.schedules s
    where ${allOf(isHomeOf(environment))} and id = any (array(
      (select id from tickbook.schedules where next_tick - cursor <= interval '1 minute' and next_tick <= ${now}
       order by next_tick desc, cursor desc ${firstRows(limit)})
      union all
      (select id from tickbook.schedules s where ${dueAt} > ${since} and ${dueAt} <= ${now}
       order by ${dueAt} desc ${firstRows(limit)})
    ))`);
  return withCalendars(session, due);
}

export interface NextDue extends TimingFields {
  cursor: Date;
  /** Not above 0 where it is due already. */
  waitMs: number;
}

/** Gives nothing where no schedule will ever be due. */
export async function findNextDue(session: Session, ignoredIds: string[]): Promise<NextDue | undefined> {
  const next = await session.query<NextDue>(sql`
    select ${timingInForce}, s.cursor, ${inMilliseconds(sql`${dueAt} - ${session.now}`)} as wait_ms
    from tickbook.schedules s
    where ${dueAt} is not null and s.id <> all (${arrayOf("bigint", ignoredIds)})
    order by ${dueAt}
    limit 1`);
  return (await withCalendars(session, next))[0];
}

/** Milliseconds until a schedule is due that is not due yet, or null. */
export async function timeToLaterDue(session: Session): Promise<number | null> {
  const { waitMs } = await session.one<{ waitMs: number | null }>(sql`
    select ${inMilliseconds(sql`min(${dueAt}) - ${session.now}`)} as wait_ms
    from tickbook.schedules s where ${dueAt} > ${session.now}`);
  return waitMs;
}
