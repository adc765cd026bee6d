// Entries across schedules, newest tick first. Each kind of entry has an index in that order, so a page is the first
// rows of a few short walks, however much the book holds.
import type { Session } from "../../database.ts";
import { sql, type SQL } from "../../drizzle.ts";
import { allOf, arrayOf, holdsText, instant } from "../../sql.ts";
import type { TickOutcome } from "../../vocabulary.ts";
import { few, findIds, matching, type Criteria } from "../schedules/matching.ts";
import { zoneInForce } from "../schedules/stored.ts";
import {
  allEntries,
  errorMessage,
  errorName,
  itsJob,
  outcome,
  reaches,
  shownColumns,
  type StoredEntry,
} from "./entries.ts";

export interface BookCriteria extends Pick<Criteria, "name" | "job" | "owner" | "tag" | "q"> {
  from?: Date;
  to?: Date;
  /** `trouble` is all that failed, was cancelled, or was skipped when nobody meant it to be. */
  outcome?: TickOutcome | "trouble";
  /** The key of a group of failures. */
  error?: string;
}

export type Position = Pick<StoredEntry, "scheduledFor" | "scheduleId" | "seq">;

/** Errors that differ only in their numbers, ids and addresses are one. */
const errorKey = sql`left(md5(
  coalesce(${errorName}, '') || ':' || regexp_replace(coalesce(${errorMessage}, ''), '[0-9a-fA-F-]*\\d[0-9a-fA-F.:-]*', '#', 'g')
), 16)`;

/** Past so many, it is quicker to walk all entries and test each than to collect those of each schedule. */
const mostNamed = 200;

/** A condition on the entry `e`. */
async function isOfSchedules(session: Session, criteria: Criteria): Promise<SQL> {
  if (Object.values(criteria).every((value) => !value)) return allOf();
  const ids = await findIds(session, criteria, few);
  if (!ids?.length) {
    return sql`${!ids} and (select true from ${matching(session, criteria)} and s.id = e.schedule_id) is true`;
  }
  const isOneOfThem = sql`e.schedule_id = any (${arrayOf("bigint", ids)})`;
  // IS TRUE makes it a hashed lookup, where an index would lose the order of the walk.
  return sql`(${isOneOfThem}) ${sql.raw(ids.length > mostNamed ? "is true" : "")}`;
}

/** The entries `e` and jobs `j` that meet a condition, found through an index of one or the other. */
interface Walk {
  through: "entries" | "jobs";
  condition: SQL;
  mayFold?: boolean;
  /** It reads every failure on its way, so it goes no further back than it must. */
  isSearch?: boolean;
}

function unsuccessful(states: SQL): Walk[] {
  return [
    { through: "entries", condition: sql`e.final_state in (${states})` },
    { through: "jobs", condition: sql`j.state in (${states})` },
  ];
}

function folding(condition: SQL): Walk {
  return { through: "entries", condition, mayFold: true };
}

const failures = unsuccessful(sql`'Failed'`);

const walksByOutcome: Record<NonNullable<BookCriteria["outcome"]>, Walk[]> = {
  completed: [folding(sql`e.skip_reason is null and ${outcome} = 'completed'`)],
  failed: failures,
  cancelled: unsuccessful(sql`'Deleted'`),
  live: [{ through: "jobs", condition: sql`j.finished_at is null` }],
  skipped: [folding(sql`e.skip_reason is not null`)],
  trouble: [
    ...unsuccessful(sql`'Failed', 'Deleted'`),
    folding(sql`e.skip_reason is not null and e.skip_reason not in ('disabled', 'excluded')`),
  ],
};

function narrowed(walks: Walk[], condition: SQL): Walk[] {
  return walks.map((walk) => ({ ...walk, condition: allOf(walk.condition, condition) }));
}

/** Between them, they give each entry that matches once, whatever its time. */
async function walksFor(session: Session, criteria: BookCriteria): Promise<Walk[]> {
  const { outcome: wanted, error, q, name, job, owner, tag } = criteria;
  const holdsFailures = wanted === undefined || wanted === "failed" || wanted === "trouble";
  let walks = wanted ? walksByOutcome[wanted] : error ? failures : [folding(allOf())];
  if (q) {
    const isNamed = await isOfSchedules(session, { q });
    const byError = sql`not (${isNamed}) and ${holdsText(q, errorName, errorMessage)}`;
    const searches = narrowed(failures, byError).map((walk) => ({ ...walk, isSearch: true }));
    walks = [...narrowed(walks, isNamed), ...(holdsFailures ? searches : [])];
  }
  if (error) walks = narrowed(walks, sql`${outcome} = 'failed' and ${errorKey} = ${error}`);
  return narrowed(walks, await isOfSchedules(session, { name, job, owner, tag }));
}

/** A FROM and a WHERE clause for each part of the answer, with the column by which it comes in order. */
function stretchesOf(walks: Walk[], { from, to }: BookCriteria): { rows: SQL; tick: SQL }[] {
  return walks.flatMap(({ through, condition, mayFold }) => {
    const tick = through === "jobs" ? sql`j.scheduled_for` : sql`e.scheduled_for`;
    const joined =
      through === "jobs"
        ? sql`tickbook.jobs j, lateral (select * from ${allEntries} e where job_id = j.id limit 1) e`
        : sql`${allEntries} e ${itsJob}`;
    const isWanted = allOf(
      condition,
      through === "jobs" && sql`j.schedule_name is not null`,
      from && sql`${tick} >= ${instant(from)}`,
      to && sql`${tick} < ${instant(to)}`,
    );
    const starting = { rows: sql`${joined} where ${isWanted}`, tick };
    if (!from || !mayFold) return starting;
    // OFFSET has them found by their ends. A walk in order would go on through all that is older.
    const reachingIn = sql`(
      select * from ${allEntries} e
      where e.last_scheduled_for is not null and e.scheduled_for < ${instant(from)} and ${reaches(instant(from))}
        and e.last_scheduled_for >= ${instant(from)}
      offset 0
    )`;
    return [starting, { rows: sql`${reachingIn} e ${itsJob} where ${condition}`, tick }];
  });
}

export interface ListedEntry extends StoredEntry {
  scheduleName: string;
  job: string;
  owner: string | null;
  timeZone: string;
}

export async function listBook(
  session: Session,
  criteria: BookCriteria,
  after: Position | undefined,
  limit: number,
): Promise<ListedEntry[]> {
  const walks = await walksFor(session, criteria);
  function firstRowsOf(chosen: Walk[], floor?: SQL): SQL[] {
    return stretchesOf(chosen, criteria).map(({ rows, tick }) => {
      const isOlder =
        after &&
        sql`${tick} <= ${instant(after.scheduledFor)} and (e.scheduled_for, e.schedule_id, e.seq)
              < (${instant(after.scheduledFor)}, ${after.scheduleId}::bigint, ${after.seq}::integer)`;
      return sql`(
        select e.* from ${rows} and ${allOf(isOlder, floor && sql`${tick} >= ${floor}`)}
        order by ${tick} desc, e.schedule_id desc, e.seq desc
        limit ${limit}
      )`;
    });
  }
  const newestFirst = sql`order by e.scheduled_for desc, e.schedule_id desc, e.seq desc`;
  const endOfPage = sql`coalesce((select scheduled_for from found e ${newestFirst} offset ${limit - 1} limit 1), '-infinity')`;
  const found = firstRowsOf(walks.filter(({ isSearch }) => !isSearch));
  const pages = [
    sql`select * from found`,
    ...firstRowsOf(
      walks.filter(({ isSearch }) => isSearch),
      endOfPage,
    ),
  ];
  return session.query(sql`
    with found as (${sql.join(found, sql` union all `)})
    select ${shownColumns(session)}, s.name as schedule_name, coalesce(j.job, s.job) as job, s.owner,
           ${zoneInForce} as time_zone
    from (select * from (${sql.join(pages, sql` union all `)}) e ${newestFirst} limit ${limit}) e
    ${itsJob}
    cross join lateral (select * from tickbook.schedules where id = e.schedule_id limit 1) s
    ${newestFirst}`);
}

export interface FailureGroup {
  key: string;
  /** Of the newest. Null where a version that kept no errors swept its job. */
  errorName: string | null;
  errorMessage: string | null;
  count: number;
  scheduleCount: number;
  /** Of the newest. */
  scheduleName: string;
  lastTick: Date;
}

/** The most frequent errors among the newest `sample` failures. */
export async function groupFailures(
  session: Session,
  criteria: Omit<BookCriteria, "outcome">,
  sample: number,
  limit: number,
): Promise<(FailureGroup & { total: number })[]> {
  const parts = stretchesOf(await walksFor(session, { ...criteria, outcome: "failed" }), criteria).map(
    ({ rows, tick }) => sql`(
      select e.schedule_id, e.scheduled_for, ${errorName} as error_name, ${errorMessage} as error_message, ${errorKey} as key
      from ${rows} order by ${tick} desc limit ${sample}
    )`,
  );
  const newest = (column: SQL): SQL => sql`(array_agg(${column} order by scheduled_for desc))[1]`;
  return session.query(sql`
    select key, error_name, error_message, count, schedule_count, last_tick, sum(count) over ()::integer as total,
           (select name from tickbook.schedules where id = schedule_id) as schedule_name
    from (
      select key, ${newest(sql`error_name`)} as error_name, ${newest(sql`error_message`)} as error_message,
             ${newest(sql`schedule_id`)} as schedule_id, count(*)::integer,
             count(distinct schedule_id)::integer as schedule_count, max(scheduled_for) as last_tick
      from (select * from (${sql.join(parts, sql` union all `)}) failed order by scheduled_for desc limit ${sample}) failed
      group by key
    ) grouped
    order by count desc, last_tick desc
    limit ${limit}`);
}
