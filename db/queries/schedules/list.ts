import type { Session } from "../../database.ts";
import { sql } from "../../drizzle.ts";
import { arrayOf, columnList } from "../../sql.ts";
import type { FinalState, JobState } from "../../vocabulary.ts";
import { withCalendars } from "../calendars/versions.ts";
import { shownState } from "../jobs/states.ts";
import { matching, type Criteria } from "./matching.ts";
import { isUnmade, missColumns, type StoredMiss } from "./misses.ts";
import { isFailing, isMissed } from "./status.ts";
import { storedColumns, type StoredSchedule } from "./stored.ts";

export interface ListedSchedule extends StoredSchedule, StoredMiss {
  lastJobId: string | null;
  /** Null where the job is gone. */
  lastJobState: JobState | null;
  lastSweptState: FinalState | null;
  failing: boolean;
  missed: boolean;
  unmade: boolean;
}

/** In the order of the keys. `missedSince` decides which are `unmade`. */
export async function listSchedules(
  session: Session,
  by: "id" | "name",
  keys: string[],
  missedSince?: Date,
): Promise<ListedSchedule[]> {
  if (keys.length === 0) return [];
  const rows = await session.query<ListedSchedule>(sql`
    select ${storedColumns}, s.last_job_id, s.last_swept_state, ${columnList(missColumns)},
           (select ${shownState(session)} from tickbook.jobs j where j.id = s.last_job_id) as last_job_state,
           ${isFailing} as failing, ${isMissed} as missed, ${isUnmade(session, missedSince)} as unmade
    from unnest(${arrayOf(by === "id" ? "bigint" : "text", keys)}) with ordinality as given (key, ordinal),
      lateral (select * from tickbook.schedules where ${sql.raw(by)} = given.key limit 1) s
    order by ordinal`);
  return withCalendars(session, rows);
}

export async function listNames(session: Session, criteria: Criteria): Promise<string[]> {
  const rows = await session.query<{ name: string }>(sql`
    select s.name from ${matching(session, criteria)} order by s.name collate "C"`);
  return rows.map(({ name }) => name);
}

/** At most one of the named schedules that none of these owners has. */
export function findForeign(
  session: Session,
  names: readonly string[],
  owners: readonly string[],
): Promise<{ name: string; owner: string | null }[]> {
  return session.query(sql`
    select name, owner from tickbook.schedules
    where name = any (${arrayOf("text", names)}) and (owner = any (${arrayOf("text", owners)})) is not true
    limit 1`);
}
