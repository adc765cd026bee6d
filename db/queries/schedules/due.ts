import { sql } from "drizzle-orm/sql/sql";
import type { Session } from "../../database.ts";
import { allOf, arrayOf, inMilliseconds, instant } from "../../sql.ts";
import { passColumns, type PassSchedule } from "./stored.ts";

/** The expression of the index `schedules_due`. */
const dueAt = sql`least(s.next_tick, s.disabled_until)`;

export interface DueSchedule extends PassSchedule {
  name: string;
  dueAt: Date;
}

interface DueQuery {
  now: Date;
  /** The last schedule of the previous batch. */
  after: DueSchedule | undefined;
  limit: number;
}

/** Takes no locks: the commit checks each schedule's version instead. */
export function findDue(session: Session, { now, after, limit }: DueQuery): Promise<DueSchedule[]> {
  const isWanted = allOf(
    sql`${dueAt} <= ${instant(now)}`,
    after && sql`(${dueAt}, s.id) > (${instant(after.dueAt)}, ${after.id}::bigint)`,
  );
  return session.query(sql`
    select ${passColumns}, s.name, ${dueAt} as due_at
    from tickbook.schedules s
    where ${isWanted}
    order by ${dueAt}, s.id
    limit ${limit}`);
}

export interface Outlook {
  now: Date;
  /** Until the next schedule is due: not above 0 where one is already, and null where none ever will be. */
  waitMs: number | null;
}

export function lookAhead(session: Session, ignoredIds: string[]): Promise<Outlook> {
  return session.one(sql`
    select ${session.now} as now, (
      select ${inMilliseconds(sql`${dueAt} - ${session.now}`)}
      from tickbook.schedules s
      where ${dueAt} is not null and s.id <> all (${arrayOf("bigint", ignoredIds)})
      order by ${dueAt}
      limit 1
    ) as wait_ms`);
}
