import type { Session } from "../../database.ts";
import { sql, type SQL } from "../../drizzle.ts";
import { allOf, arrayOf, columnList, holdsText, instant, windowed, type Window } from "../../sql.ts";
import type { FinalState, JobState } from "../../vocabulary.ts";
import { usesCalendar } from "../calendars/calendars.ts";
import { withCalendars } from "../calendars/versions.ts";
import { shownState } from "../jobs/states.ts";
import { isUnmade, missColumns, type StoredMiss } from "./misses.ts";
import { isDisabled, isFailing, isFinished, isMissed, isRunning } from "./status.ts";
import {
  storedColumns,
  timingFields,
  timingInForce,
  typesOf,
  type StoredSchedule,
  type TimingFields,
} from "./stored.ts";

type Status = "failing" | "missed" | "unmade" | "running" | "disabled" | "finished";

function statusConditions(session: Session, { missedSince }: Criteria): Record<Status, SQL> {
  const unmade = isUnmade(session, missedSince);
  return {
    failing: isFailing,
    missed: isMissed,
    unmade,
    running: isRunning,
    disabled: isDisabled,
    finished: isFinished,
  };
}

export interface Criteria {
  name?: string;
  names?: readonly string[];
  q?: string;
  job?: string;
  namePrefix?: string;
  owner?: string;
  /** Those that the caller is limited to. */
  owners?: readonly string[];
  tag?: string;
  calendar?: string;
  after?: string;
  missedSince?: Date;
  status?: Status;
  /** A condition that narrows to the schedules that need attention. */
  attention?: SQL;
}

export function scheduleMatches(session: Session, criteria: Criteria): SQL {
  const { name, names, q, job, namePrefix, owner, tag, calendar, after, missedSince, status, attention } =
    criteria;
  return allOf(
    name && sql`s.name = ${name}`,
    names && sql`s.name = any (${arrayOf("text", names)})`,
    q && holdsText(q, sql`s.name`, sql`s.job`),
    job && sql`s.job = ${job}`,
    namePrefix && sql`starts_with(s.name, ${namePrefix})`,
    owner && sql`s.owner = ${owner}`,
    criteria.owners && sql`s.owner = any (${arrayOf("text", criteria.owners)})`,
    tag && sql`jsonb_exists(s.tags::jsonb, ${tag})`,
    calendar && usesCalendar(calendar),
    after && sql`s.follows = ${after}`,
    missedSince && sql`s.missed_to >= ${instant(missedSince)}`,
    status && statusConditions(session, criteria)[status],
    attention,
  );
}

// "C" sorts alike on every database. A disabled schedule's next tick will not run, so it comes last.
const orders = {
  name: sql`lower(s.name collate "C"), s.name collate "C"`,
  "-name": sql`lower(s.name collate "C") desc, s.name collate "C" desc`,
  nextExecution: sql`s.disabled_at is not null, s.next_tick nulls last, s.name collate "C"`,
  "-nextExecution": sql`s.disabled_at is not null, s.next_tick desc nulls last, s.name collate "C"`,
  lastExecution: sql`s.last_run_at nulls last, s.name collate "C"`,
  "-lastExecution": sql`s.last_run_at desc nulls last, s.name collate "C"`,
};

export interface ListedSchedule extends StoredSchedule, StoredMiss {
  lastJobId: string | null;
  /** Null where the job is gone. */
  lastJobState: JobState | null;
  lastSweptState: FinalState | null;
  failing: boolean;
  missed: boolean;
  unmade: boolean;
  /** How many match, on all pages. */
  matchCount: number;
}

export async function listSchedules(
  session: Session,
  criteria: Criteria,
  sort: keyof typeof orders,
  window: Window,
): Promise<ListedSchedule[]> {
  const rows = await session.query<ListedSchedule>(sql`
    select ${storedColumns}, s.last_job_id, s.last_swept_state, ${columnList(missColumns)},
           (select ${shownState(session)} from tickbook.jobs j where j.id = s.last_job_id) as last_job_state,
           ${isFailing} as failing, ${isMissed} as missed, ${isUnmade(session, criteria.missedSince)} as unmade,
           page.match_count
    from (
      select id, count(*) over ()::integer as match_count
      from tickbook.schedules s where ${scheduleMatches(session, criteria)} order by ${orders[sort]} ${windowed(window)}
    ) page, lateral (select * from tickbook.schedules where id = page.id limit 1) s
    order by ${orders[sort]}`);
  return withCalendars(session, rows);
}

export async function countSchedules(session: Session, criteria: Criteria): Promise<number> {
  const { count } = await session.one<{ count: number }>(sql`
    select count(*)::integer from tickbook.schedules s where ${scheduleMatches(session, criteria)}`);
  return count;
}

export async function listNames(session: Session, criteria: Criteria): Promise<string[]> {
  const rows = await session.query<{ name: string }>(sql`
    select name from tickbook.schedules s where ${scheduleMatches(session, criteria)} order by name collate "C"`);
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

type StatusCounts = Record<Status | "total" | "attention", number>;

export function countByStatus(session: Session, criteria: Criteria, attention: SQL): Promise<StatusCounts> {
  const conditions = {
    ...statusConditions(session, criteria),
    attention,
    total: sql`true`,
  };
  const flags = Object.entries(conditions).map(([status, holds]) => sql`${holds} as ${sql.raw(status)}`);
  const counts = Object.keys(conditions).map(
    (status) => `count(*) filter (where ${status})::integer as ${status}`,
  );
  // OFFSET keeps the conditions out of the aggregate, where they would be planned as if for a single row.
  return session.one(sql`
    select ${sql.raw(counts.join(", "))}
    from (select ${sql.join(flags, sql`, `)} from tickbook.schedules s where ${scheduleMatches(session, criteria)} offset 0) flagged`);
}

export interface Labels {
  owners: string[];
  tags: string[];
}

/** The first of each that are in use. */
export function listLabels(session: Session, limit: number): Promise<Labels> {
  return session.one(sql`
    select to_json(array(select distinct owner from tickbook.schedules where owner is not null order by 1 limit ${limit})) as owners,
           to_json(array(
             select distinct json_array_elements_text(tags) from tickbook.schedules where tags is not null order by 1 limit ${limit}
           )) as tags`);
}

/** Every plain cron. The other timings are often each one's own, so of them only those that are overdue. */
export async function listTimings(session: Session, criteria: Criteria): Promise<TimingFields[]> {
  const timings = await session.query<TimingFields>(sql`
    select distinct ${timingInForce} from tickbook.schedules s
    where ${scheduleMatches(session, criteria)} and (timing_options is null or next_tick <= ${session.now})`);
  return withCalendars(session, timings);
}

export interface TimingUse extends TimingFields {
  /** Ticks up to and including this instant are skipped. */
  disabledUntil: Date | null;
  spreadMs: number | null;
  count: number;
}

/** Of the schedules that will run again by themselves. One that is no plain cron counts only if it ticks by `upTo`. */
export async function countTimings(session: Session, criteria: Criteria, upTo: Date): Promise<TimingUse[]> {
  const columns = sql`${columnList(typesOf(timingFields))}, disabled_until, spread_ms`;
  const uses = await session.query<TimingUse>(sql`
    select ${columns}, count(*)::integer
    from (
      select ${timingInForce}, disabled_until, spread_ms from tickbook.schedules s
      where ${scheduleMatches(session, criteria)} and retired_at is null and (disabled_at is null or disabled_until is not null)
        and finished_at is null and (timing_options is null or next_tick <= ${instant(upTo)})
    ) running
    group by ${columns}`);
  return withCalendars(session, uses);
}
