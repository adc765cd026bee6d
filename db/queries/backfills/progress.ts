// Carrying backfills on, which is done under their schedules' locks. The fragments expect the aliases `b` and `s`.
import type { Session } from "../../database.ts";
import { sql } from "../../drizzle.ts";
import { arrayOf, inMilliseconds, tableOf } from "../../sql.ts";
import type { BackfillChoice } from "../../vocabulary.ts";

/** Disable stops a backfill as it stops ticks, and Enable lets it go on. */
export const isHeld = sql`
  (b.finished_at is null and not b.ignores_disable and (s.disabled_at is not null or s.retired_at is not null))`;

const liveJobs = sql`(
  select count(*)::integer from tickbook.jobs where schedule_name = s.name and finished_at is null and backfill_id = b.id
)`;

const hasTicksLeft = sql`
  (b.unlisted_from is not null or exists (select from tickbook.backfill_ticks where backfill_id = b.id))`;

/** A schedule catches up on one outage after another. */
const hasItsTurn = sql`(b.created_by is not null or not exists (
  select from tickbook.backfills where schedule_id = s.id and finished_at is null and created_by is null and id < b.id
))`;

export const openBackfills = sql`
  tickbook.backfills b, lateral (select * from tickbook.schedules where id = b.schedule_id limit 1) s
  where b.finished_at is null and not ${isHeld}`;

/** It can start a run, or has ended. */
export const canGoOn = sql`
  ${hasItsTurn} and ${liveJobs} < case when ${hasTicksLeft} then b.concurrency else 1 end`;

export interface ReadyBackfill {
  id: string;
  scheduleId: string;
  choice: BackfillChoice;
  unlistedFrom: Date | null;
  rangeEnd: Date;
  /** Those whose turn it is, as epoch milliseconds. */
  ticks: number[];
  /** The tick of the schedule's last run. */
  lastRunTick: Date | null;
}

/** The oldest of each schedule that can go on. */
export function listReadyBackfills(session: Session, scheduleIds: string[]): Promise<ReadyBackfill[]> {
  return session.query(sql`
    select distinct on (b.schedule_id) b.id, b.schedule_id, b.choice, b.unlisted_from, b.range_end,
           to_json(array(
             select ${inMilliseconds(sql`tick`)} from tickbook.backfill_ticks where backfill_id = b.id
             order by tick limit greatest(b.concurrency - ${liveJobs}, 0)
           )) as ticks,
           (select scheduled_for from tickbook.history where schedule_id = s.id and seq = s.last_run_seq) as last_run_tick
    from ${openBackfills} and b.schedule_id = any (${arrayOf("bigint", scheduleIds)}) and ${canGoOn}
    order by b.schedule_id, b.id`);
}

export interface Listing {
  id: string;
  ticks: Date[];
  /** Null where these are the last. */
  unlistedFrom: Date | null;
}

export async function addTicks(session: Session, listings: Listing[]): Promise<void> {
  const ticks = listings.flatMap(({ id, ticks }) => ticks.map((tick) => ({ id, tick })));
  const counts = listings.map(({ id, ticks, unlistedFrom }) => ({ id, added: ticks.length, unlistedFrom }));
  await session.query(sql`
    with added as (
      insert into tickbook.backfill_ticks (backfill_id, tick)
      select id, tick from ${tableOf("given", ticks, { id: "bigint", tick: "timestamptz" })}
    )
    update tickbook.backfills b set tick_count = tick_count + listing.added, unlisted_from = listing.unlisted_from
    from ${tableOf("listing", counts, { id: "bigint", added: "integer", unlistedFrom: "timestamptz" })}
    where b.id = listing.id`);
}

export interface Turn {
  id: string;
  /** The last tick that was taken. Null where there was none, and so it has ended. */
  upTo: Date | null;
  passedOver: number;
}

export async function recordTurns(session: Session, turns: Turn[]): Promise<void> {
  await session.query(sql`
    with turn as (select * from ${tableOf("turn", turns, { id: "bigint", upTo: "timestamptz", passedOver: "integer" })}),
    taken as (
      delete from tickbook.backfill_ticks where ctid = any (array(
        select old.ctid from turn, lateral (
          select ctid from tickbook.backfill_ticks where backfill_id = turn.id and tick <= turn.up_to offset 0
        ) old
      ))
    )
    update tickbook.backfills b
    set passed_over = b.passed_over + turn.passed_over, finished_at = case when turn.up_to is null then ${session.now} end
    from turn
    where b.id = turn.id and (turn.up_to is null or turn.passed_over > 0)`);
}
