import type { Session } from "../../database.ts";
import { sql } from "../../drizzle.ts";
import { allOf, columnList, milliseconds, tableOf } from "../../sql.ts";
import type { BackfillChoice, TickOutcome } from "../../vocabulary.ts";
import { allEntries, itsJob, outcome } from "../book/entries.ts";
import { isHeld } from "./progress.ts";

export interface NewBackfill {
  scheduleId: string;
  rangeStart: Date;
  rangeEnd: Date;
  choice: BackfillChoice;
  concurrency: number;
  createdBy: string;
  ignoresDisable: boolean;
}

const newColumns = {
  scheduleId: "bigint",
  rangeStart: "timestamptz",
  rangeEnd: "timestamptz",
  choice: "text",
  concurrency: "integer",
  createdBy: "text",
  ignoresDisable: "boolean",
} as const;

export async function insertBackfill(session: Session, backfill: NewBackfill): Promise<string> {
  const { id } = await session.one<{ id: string }>(sql`
    insert into tickbook.backfills (${columnList(newColumns)}, created_at)
    select ${columnList(newColumns)}, ${session.now} from ${tableOf("given", [backfill], newColumns)}
    returning id`);
  return id;
}

/** One that is under way, with a tick of the same range. */
export async function findOverlapping(
  session: Session,
  { scheduleId, rangeStart, rangeEnd }: Pick<NewBackfill, "scheduleId" | "rangeStart" | "rangeEnd">,
): Promise<string | undefined> {
  const [other] = await session.query<{ id: string }>(sql`
    select id from tickbook.backfills
    where schedule_id = ${scheduleId} and finished_at is null
      and range_start < ${rangeEnd.toISOString()} and range_end > ${rangeStart.toISOString()}
    limit 1`);
  return other?.id;
}

export interface StoredBackfill extends Omit<NewBackfill, "scheduleId" | "createdBy" | "ignoresDisable"> {
  id: string;
  scheduleName: string;
  createdBy: string | null;
  createdAt: Date;
  tickCount: number;
  passedOver: number;
  cancelledBy: string | null;
  finishedAt: Date | null;
  isHeld: boolean;
  remaining: number;
  /** Of its runs, as they stand now. */
  outcomes: Partial<Record<TickOutcome, number>> | null;
}

export interface BackfillCriteria {
  id?: string;
  name?: string;
  open?: boolean;
  /** Only older ones. */
  before?: string;
}

/** Newest first. */
export function listBackfills(
  session: Session,
  { id, name, open, before }: BackfillCriteria,
  limit: number,
): Promise<StoredBackfill[]> {
  const isWanted = allOf(
    id && sql`id = ${id}`,
    name && sql`schedule_id = (select id from tickbook.schedules where name = ${name})`,
    open !== undefined && (open ? sql`finished_at is null` : sql`finished_at is not null`),
    before && sql`id < ${before}`,
  );
  return session.query(sql`
    select b.id, s.name as schedule_name, range_start, range_end, choice, concurrency, b.created_by, b.created_at,
           tick_count, passed_over, cancelled_by, b.finished_at, ${isHeld} as is_held,
           (select count(*)::integer from tickbook.backfill_ticks where backfill_id = b.id) as remaining,
           (select json_object_agg(outcome, count) from (
              select ${outcome} as outcome, count(*) from ${allEntries} e ${itsJob}
              where e.schedule_id = s.id and e.backfill_id = b.id
                and e.scheduled_for >= b.range_start and e.scheduled_for < b.range_end
              group by 1
            ) runs) as outcomes
    from (select * from tickbook.backfills where ${isWanted} order by id desc limit ${limit}) b,
      lateral (select * from tickbook.schedules where id = b.schedule_id limit 1) s
    order by b.id desc`);
}

/** Lock its schedule first. Gives whether it was still under way. */
export async function cancelBackfill(session: Session, id: string, actor: string): Promise<boolean> {
  const cancelled = await session.query(sql`
    with dropped as (delete from tickbook.backfill_ticks where backfill_id = ${id})
    update tickbook.backfills set cancelled_by = ${actor}, finished_at = ${session.now}, unlisted_from = null
    where id = ${id} and finished_at is null
    returning 1`);
  return cancelled.length > 0;
}

/** Goes through the oldest few, as ids rise with time. */
export async function sweepOldBackfills(session: Session, keepMs: number, limit: number): Promise<number> {
  const deleted = await session.query(sql`
    delete from tickbook.backfills
    where id in (select id from tickbook.backfills order by id limit ${limit})
      and finished_at <= ${session.now} - ${milliseconds(keepMs)}
    returning 1`);
  return deleted.length;
}
