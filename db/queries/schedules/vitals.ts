import type { Session } from "../../database.ts";
import { sql, type SQL } from "../../drizzle.ts";
import { mayBeFailing, meetingAny } from "./matching.ts";
import { isDisabled, isFailing, isMissed } from "./status.ts";

export interface StoredVitals {
  name: string;
  owner: string | null;
  /** When its last Completed run ended. Where only that run's tick is still known, the tick. */
  lastSuccess: Date | null;
  failing: boolean;
  missed: boolean;
  late: boolean;
  disabled: boolean;
}

/** `isLate` is a condition on `s`. */
export function listVitals(
  session: Session,
  isLate: SQL,
  onlyTroubled: boolean,
  limit: number,
): Promise<StoredVitals[]> {
  const failing = sql`s.id = any (array(select s.id from ${mayBeFailing} where ${isFailing}))`;
  return session.query(sql`
    select name, owner, ${isFailing} as failing, ${isMissed} as missed, ${isLate} as late, ${isDisabled} as disabled,
           coalesce((
             select coalesce(j.finished_at, h.finished_at) from tickbook.history h
             left join lateral (select * from tickbook.jobs where id = h.job_id limit 1) j on true
             where h.schedule_id = s.id and h.seq <= s.last_run_seq and h.is_behind is not true
               and coalesce(j.state, h.final_state) || '' = 'Completed'
             order by h.seq desc limit 1
           ), (
             select finished_at from tickbook.jobs
             where schedule_name = s.name and finished_at is not null and state = 'Completed'
             order by scheduled_for desc limit 1
           ), s.swept_completed_tick) as last_success
    from (
      select s.* from ${onlyTroubled ? meetingAny([failing, isMissed, isLate]) : sql`tickbook.schedules s`}
      order by id limit ${limit}
    ) s`);
}
