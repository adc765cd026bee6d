import { sql } from "drizzle-orm/sql/sql";
import type { Session } from "../../database.ts";
import { newestFinishedRun } from "../schedules/status.ts";

export interface Trim {
  entries: number;
  schedules: number;
  /** Where the next batch starts. */
  lastId: string | null;
}

/** Spares each schedule's newest run, and its newest finished run, which tells whether it is failing. */
export function trimHistory(session: Session, keep: number, afterId: string, limit: number): Promise<Trim> {
  return session.one(sql`
    with overlong as materialized (
      select id, entry_count - ${keep} as cut, last_run_seq
      from tickbook.schedules
      where id > ${afterId} and entry_count - ${keep} > trimmed_count
      order by id
      limit ${limit}
      for update skip locked
    ), marked as (
      update tickbook.schedules set trimmed_count = entry_count - ${keep}
      where id = any (array(select id from overlong))
    ), trimmed as (
      delete from tickbook.history
      where ctid = any (array(
        select old.ctid
        from overlong s left join lateral (${newestFinishedRun}) finished on true, lateral (
          select ctid from tickbook.history
          where schedule_id = s.id and seq <= s.cut and seq <> s.last_run_seq and seq is distinct from finished.seq
          offset 0
        ) old
      ))
      returning 1
    )
    select (select count(*)::integer from trimmed) as entries, count(*)::integer as schedules, max(id) as last_id
    from overlong`);
}
