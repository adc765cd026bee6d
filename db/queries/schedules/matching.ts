// How the schedules that match a filter are found without reading the others. Each is under the alias `s`.
import type { Session } from "../../database.ts";
import { sql, type SQL } from "../../drizzle.ts";
import { allOf, arrayOf, holdsText, instant } from "../../sql.ts";
import { usesCalendar } from "../calendars/calendars.ts";
import { hasMissSince, isUnmade } from "./misses.ts";
import { isDisabled, isFailing, isFinished, isMissed } from "./status.ts";

/** Up to so many are read whole, where more are walked through an index or sampled. */
export const few = 10_000;

export const statuses = ["failing", "missed", "unmade", "running", "disabled", "finished"] as const;
export type Status = (typeof statuses)[number];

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
  /** It narrows to the schedules that meet any of these conditions. */
  attention?: SQL[];
}

/** For a FROM clause: the schedules whose `id` or `name` the statement gives. Each is looked up, whatever the planner expects. */
export function schedulesBy(key: "id" | "name", keys: SQL): SQL {
  return sql`(${keys}) chosen (key), lateral (select * from tickbook.schedules where ${sql.raw(key)} = chosen.key limit 1) s`;
}

export const mayBeFailing = schedulesBy("name", sql`select distinct schedule_name from tickbook.failed_runs`);

const running = schedulesBy(
  "name",
  sql`select distinct schedule_name from tickbook.jobs where schedule_name is not null and finished_at is null`,
);

/** Each condition is asked by itself, so that it can use an index of its own. */
export function meetingAny(conditions: SQL[]): SQL {
  const lists = [sql`false`, ...conditions].map(
    (holds) => sql`select id from tickbook.schedules s where ${holds}`,
  );
  return sql`(select * from tickbook.schedules where id in (${sql.join(lists, sql` union all `)}) offset 0) s`;
}

/** Whether the listings have all that it asks about. */
export function isListed({
  name,
  names,
  calendar,
  after,
  missedSince,
  status,
  attention,
}: Criteria): boolean {
  return !(name || names || calendar || after || missedSince || status || attention);
}

/** Those that read the same on a schedule and on its listing. */
function hasLabels({ job, namePrefix, owner, owners }: Criteria): SQL {
  return allOf(
    job && sql`s.job = ${job}`,
    namePrefix && sql`starts_with(s.name, ${namePrefix})`,
    owner && sql`s.owner = ${owner}`,
    owners && sql`s.owner = any (${arrayOf("text", owners)})`,
  );
}

/** All of the criteria but the status and attention, as a condition on a schedule. */
export function hasFields(criteria: Criteria): SQL {
  const { name, names, q, tag, calendar, after, missedSince } = criteria;
  return allOf(
    hasLabels(criteria),
    name && sql`s.name = ${name}`,
    names && sql`s.name = any (${arrayOf("text", names)})`,
    q && holdsText(q, sql`s.name`, sql`s.job`),
    tag && sql`jsonb_exists(s.tags::jsonb, ${tag})`,
    calendar && usesCalendar(calendar),
    after && sql`s.follows = ${after}`,
    missedSince && sql`${hasMissSince(instant(missedSince))} and s.missed_to >= ${instant(missedSince)}`,
  );
}

/** What follows FROM, for criteria that are `isListed`. It has only a listing's columns. */
export function matchingListings(criteria: Criteria): SQL {
  const { q, tag } = criteria;
  return sql`tickbook.listings s where ${allOf(
    hasLabels(criteria),
    q && sql`s.words like lower(${`%${q.replace(/[\\%_]/g, "\\$&")}%`})`,
    tag && sql`s.id in (select id from tickbook.listing_tags where tag = ${tag})`,
  )}`;
}

/** What follows FROM, with all of a schedule's columns. It reads every schedule for criteria that are `isListed`. */
export function matchingSchedules(session: Session, criteria: Criteria): SQL {
  const { status, attention, missedSince } = criteria;
  const all = sql`tickbook.schedules s`;
  const byStatus: Record<Status, [source: SQL, condition: SQL]> = {
    failing: [mayBeFailing, isFailing],
    missed: [all, isMissed],
    unmade: [all, isUnmade(session, missedSince)],
    running: [running, allOf()],
    disabled: [all, isDisabled],
    finished: [all, isFinished],
  };
  const [source, hasStatus] = status ? byStatus[status] : [attention ? meetingAny(attention) : all, allOf()];
  return sql`${source} where ${hasStatus} and ${hasFields(criteria)}`;
}

/** What follows FROM, where `id` and `name` are all that is wanted. */
export function matching(session: Session, criteria: Criteria): SQL {
  return isListed(criteria) ? matchingListings(criteria) : matchingSchedules(session, criteria);
}

/** Gives nothing where there are more than `most`. */
export async function findIds(
  session: Session,
  criteria: Criteria,
  most: number,
): Promise<string[] | undefined> {
  const [row] = await session.query<{ ids: string | null }>(sql`
    select string_agg(id::text, ',') as ids from (select s.id from ${matching(session, criteria)} limit ${most + 1}) found`);
  const found = row?.ids?.split(",") ?? [];
  return found.length > most ? undefined : found;
}

export async function hasMoreSchedulesThan(session: Session, count: number): Promise<boolean> {
  return (
    (await session.query<{ id: string }>(sql`select id from tickbook.listings limit 1 offset ${count}`))
      .length > 0
  );
}
