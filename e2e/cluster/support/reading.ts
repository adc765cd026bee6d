import { sql } from "drizzle-orm/sql/sql";
import type { Session } from "../../../db/database.ts";
import type { JobState } from "../../../db/vocabulary.ts";

export interface EntryRow {
  name: string;
  seq: number;
  first: Date;
  last: Date;
  /** 0 for a run. */
  skippedCount: number;
}

export interface JobRow {
  id: string;
  name: string;
  tick: Date;
  state: JobState;
}

/** What the tables hold, read without the engine's own queries. */
export interface Reading {
  /** For each schedule, the instant up to which it has nothing left. */
  cursors: { name: string; cursor: Date }[];
  entries: EntryRow[];
  jobs: JobRow[];
}

export async function takeReading(session: Session): Promise<Reading> {
  // The cursors come first, so that the rest includes all that they have passed.
  return {
    cursors: await session.query(sql`
      select name, least(
        case when timing_options like '%"at"%' then next_tick - interval '1 millisecond' when next_tick is not null then cursor end,
        least(waiting_tick, (select min(scheduled_for) from tickbook.awaited_ticks where schedule_id = s.id and not is_rerun))
          - interval '1 millisecond',
        (select min(range_start) from tickbook.backfills where schedule_id = s.id and finished_at is null)
          - interval '1 millisecond',
        now()
      ) as cursor
      from tickbook.schedules s`),
    entries: await session.query(sql`
      select name, seq, scheduled_for as first, coalesce(last_scheduled_for, scheduled_for) as last, skipped_count
      from tickbook.history join tickbook.schedules s on s.id = schedule_id
      where source = 'tick'`),
    jobs: await session.query(sql`
      select id, schedule_name as name, scheduled_for as tick, state from tickbook.jobs where schedule_name is not null`),
  };
}

/** Whether every tick up to this one has been passed, and its job has finished. */
export function isSettled({ cursors, jobs }: Reading, lastTick: number): boolean {
  return (
    cursors.every(({ cursor }) => +cursor >= lastTick) &&
    !jobs.some((job) => +job.tick <= lastTick && isLive(job))
  );
}

export function isLive({ state }: JobRow): boolean {
  return state === "Enqueued" || state === "Processing";
}
