// Jobs with a priority or a group. A level is the due jobs of one priority in one queue, and a line those of one type
// and one group in a level. Both are found by hopping through the index `jobs_ranked`, however long the lines are.
import type { Session } from "../../database.ts";
import { sql, type SQL } from "../../drizzle.ts";
import { joinByKey, tableOf } from "../../sql.ts";
import { claimCandidates, mayWait, type ClaimedJob, type ClaimRequest } from "./claim.ts";
import { dueInLane, rankings, type Lane } from "./lanes.ts";
import { isClaimable } from "./states.ts";

export interface Turn {
  queue: string;
  priority: number;
  /** The last to be served in that level. */
  lastGroup: string;
}

/** Where a claim of many quick jobs meets more groups than this, each gives a few jobs in its turn. Hops cost more than jobs. */
const linesWorthHopping = 125;

function isDueAndRanked({ now }: Session, queue: SQL, job: SQL): SQL {
  return sql`${isClaimable} and fair_group is not null and j.queue = ${queue} and j.job = ${job} and run_at <= ${now}`;
}

/** The successive values of `key` among the jobs that meet the condition, as `value`. It reads only as far as it is asked. */
function hops(key: SQL, condition: SQL, start: SQL, lock: SQL = sql``): SQL {
  const firstOf = (bound: SQL): SQL => sql`
    select ${key} as value from tickbook.jobs j where ${condition} and ${bound}
    order by -priority, fair_group, run_at, id limit 1 ${lock}`;
  return sql`(
    with recursive hop as (
      select * from (${firstOf(start)}) first
      union all
      select next.* from hop, lateral (${firstOf(sql`${key} > hop.value`)}) next
    )
    select value from hop
  )`;
}

/** Highest first, and then with the queues in turn. `rank` is the priority's negative. */
function levels(
  session: Session,
  { lastQueue }: ClaimRequest,
  lanes: Lane[],
  turns: Turn[],
  limit: number,
): SQL {
  const ranks = hops(sql`-priority`, isDueAndRanked(session, sql`lane.queue`, sql`lane.job`), sql`true`);
  const given = tableOf("turn", turns, { queue: "text", priority: "integer", lastGroup: "text" });
  return sql`
    select queue, rank,
           array_agg(job) filter (where ranking = ${rankings.ranked}) as ranked_jobs,
           array_agg(job) filter (where ranking = ${rankings.plain}) as plain_jobs,
           (select turn.last_group from ${given} where turn.queue = lane.queue and -turn.priority = rank) as last_group
    from ${tableOf("lane", lanes, { queue: "text", job: "text", ranking: "integer" })}, lateral (
      select 0 as rank where ranking = ${rankings.plain}
      union all
      (select value from ${ranks} ranks where ranking = ${rankings.ranked} limit ${limit})
    ) level
    group by queue, rank
    order by rank, queue <= ${lastQueue}, queue`;
}

/** The level's lines whose turn is next, each with its `share` of the limit. Plain jobs have a null group. */
function lines(session: Session, { isContended, free }: ClaimRequest, limit: number): SQL {
  const most = Math.min(limit, Math.max(free, linesWorthHopping));
  const isInLevel = sql`${isDueAndRanked(session, sql`level.queue`, sql`lane.job`)} and -priority = level.rank`;
  // A group whose jobs someone has locked must not keep its turn.
  const lock = isContended ? sql`for update skip locked` : sql``;
  const ahead = hops(sql`fair_group`, isInLevel, sql`fair_group > level.last_group`, lock);
  const behind = hops(
    sql`fair_group`,
    sql`${isInLevel} and (fair_group <= level.last_group) is not false`,
    sql`true`,
    lock,
  );
  return sql`
    select *, ceil(${limit}::float8 / count(*) over ())::bigint as share, count(*) over () >= ${most} as is_cut from (
      select * from (
        select job, null as fair_group from unnest(level.plain_jobs) job
        union all
        select job, value from unnest(level.ranked_jobs) lane (job), lateral (
          select * from ${ahead} ahead where level.last_group is not null
          union all
          select * from ${behind} behind
          limit ${most}
        ) groups
      ) line
      order by coalesce(fair_group, '') <= level.last_group, coalesce(fair_group, '')
      -- A group is in or out with all its types.
      fetch first (${most}::integer) rows with ties
    ) line`;
}

/**
 * Higher priorities come first. Within a level the groups take turns, a job each, and each group's jobs go oldest first.
 * `lanes` are the due ones that are plain or ranked.
 */
export function claimRankedJobs(
  session: Session,
  request: ClaimRequest,
  lanes: Lane[],
  turns: Turn[],
): Promise<ClaimedJob[]> {
  const limit = request.free + request.ahead;
  const headOf = (jobs: SQL): SQL =>
    sql`(select id, run_at, ${mayWait(request)} as may_wait from ${jobs} limit line.share for update skip locked)`;
  const inLine = sql`
    tickbook.jobs j
    where ${isDueAndRanked(session, sql`level.queue`, sql`line.job`)}
      and -priority = level.rank and fair_group = line.fair_group
    order by run_at, id`;
  return session.query(sql`
    with offered as materialized (
      select id, may_wait, rank, may_have_more, row_number() over () as place
      from (${levels(session, request, lanes, turns, limit)}) level, lateral (
        select id, may_wait, bool_or(turn >= share or is_cut) over () as may_have_more
        from (
          select head.*, share, is_cut, coalesce(fair_group, '') as fair_group,
                 row_number() over (partition by coalesce(fair_group, '') order by run_at, id) as turn
          from (${lines(session, request, limit)}) line, lateral (
            select * from ${headOf(inLine)} ranked where line.fair_group is not null
            union all
            select * from ${headOf(dueInLane(session, sql`level.queue`, sql`line.job`, rankings.plain))} plain
            where line.fair_group is null
          ) head
        ) head
        where turn <= share
        order by turn, fair_group <= level.last_group, fair_group
      ) due
      limit ${limit}
    ), candidates as materialized (
      -- No lower priority overtakes what a level has beyond its shares.
      select * from offered where (rank > (select min(rank) from offered where may_have_more)) is not true
    ), claimed as (${claimCandidates(session, request)})
    select * from claimed order by (select jsonb_object_agg(id, place) from candidates) -> id::text`);
}

/** A priority that the job already has stands. Gives how many it ranked. */
export async function rankJobs(
  session: Session,
  jobs: { id: string; priority: number; fairGroup: string }[],
): Promise<number> {
  const { count } = await session.one<{ count: number }>(sql`
    with ranked as (
      update tickbook.jobs j set priority = coalesce(j.priority, given.priority), fair_group = given.fair_group
      from ${tableOf("given", jobs, { id: "bigint", priority: "integer", fairGroup: "text" })}, lateral (
        select id from tickbook.jobs where id = given.id and fair_group is null for no key update skip locked
      ) free
      where j.id = free.id and ${joinByKey}
      returning 1
    )
    select count(*)::integer from ranked`);
  return count;
}
