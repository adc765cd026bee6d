// A lane is the claimable jobs of one type and one ranking in one queue: a run of the index `jobs_ready`.
import type { Session } from "../../database.ts";
import { sql, type SQL } from "../../drizzle.ts";
import { allOf, arrayOf, firstRows, inMilliseconds } from "../../sql.ts";
import { isHomeOf } from "../system/environment.ts";
import { isClaimable } from "./states.ts";

/** Which of `priority` and `fair_group` a job has: neither, only the first, or both. */
export const rankings = { plain: 0, begun: 1, ranked: 2 } as const;

export const ranking = sql`num_nonnulls(priority, fair_group)`;

export interface Lane {
  queue: string;
  job: string;
  ranking: number;
}

/** What a worker is able to run. */
export interface Reach {
  queues: readonly string[] | undefined;
  types: readonly string[];
  environment?: string;
}

/**
 * The lanes within reach, each with its first `run_at`. It hops through the index from lane to lane, so that one out of
 * reach costs the same however many jobs it holds.
 */
export function lanes({ queues, types, environment }: Reach): SQL {
  const firstOf = (condition: SQL): SQL => sql`
    select queue, job, ${ranking} as ranking, run_at from tickbook.jobs j where ${condition}
    order by queue, job, ${ranking}, run_at limit 1`;
  const isFurther = sql`(queue, job, ${ranking}) > (previous.queue, previous.job, previous.ranking)`;
  const isWithinReach = allOf(
    sql`job = any (${arrayOf("text", types)})`,
    sql`not exists (select from tickbook.paused_queues where name = queue)`,
    queues && sql`queue = any (${arrayOf("text", queues)})`,
    isHomeOf(environment),
  );
  return sql`(
    with recursive occupied as (
      (${firstOf(isClaimable)})
      union all
      select next.* from occupied previous, lateral (${firstOf(sql`${isClaimable} and ${isFurther}`)}) next
    )
    select * from occupied where ${isWithinReach}
  ) lanes`;
}

/** A lane's due jobs, oldest first, for a FROM clause. */
export function dueInLane({ now }: Session, queue: SQL | string, job: SQL | string, rank: number): SQL {
  return sql`
    tickbook.jobs j
    where ${isClaimable} and j.queue = ${queue} and j.job = ${job} and ${ranking} = ${rank} and run_at <= ${now}
    order by run_at, id`;
}

/** `waitMs` is the time until its first job is due. */
export function listLanes(session: Session, reach: Reach): Promise<(Lane & { waitMs: number })[]> {
  return session.query(
    sql`
    select queue, job, ranking, ${inMilliseconds(sql`run_at - ${session.now}`)} as wait_ms from ${lanes(reach)}`,
    { keepsPlan: true },
  );
}

export interface DueJob {
  id: string;
  /** JSON text; null for no input, and empty where it is large. */
  input: string | null;
}

const largestInputBytes = 16 * 1024;

export function listDueJobs(session: Session, lane: Lane, limit: number): Promise<DueJob[]> {
  return session.query(sql`
    select id, case when octet_length(input::text) > ${largestInputBytes} then '' else input::text end as input
    from ${dueInLane(session, lane.queue, lane.job, lane.ranking)}
    ${firstRows(limit)}`);
}
