// The values that are in use. Each list hops through an index from value to value, however many schedules share one.
import type { Session } from "../../database.ts";
import { sql, type SQL } from "../../drizzle.ts";

function firstValues(table: SQL, column: SQL, limit: number): SQL {
  return sql`to_json(array(
    with recursive found (value) as (
      select min(${column}) from ${table}
      union all
      select (select min(${column}) from ${table} where ${column} > value) from found where value is not null
    )
    select value from found where value is not null limit ${limit}
  ))`;
}

export interface Labels {
  owners: string[];
  tags: string[];
}

/** The first of each. */
export function listLabels(session: Session, limit: number): Promise<Labels> {
  return session.one(sql`
    select ${firstValues(sql`tickbook.listings`, sql`owner`, limit)} as owners,
           ${firstValues(sql`tickbook.listing_tags`, sql`tag`, limit)} as tags`);
}

function firstRoute(condition: SQL): SQL {
  return sql`select job, queue, is_active from tickbook.listings where ${condition} order by job, queue, is_active limit 1`;
}

/** For a FROM clause: each `job`, `queue` and `is_active` that schedules have together. */
export const listedRoutes = sql`(
  with recursive found as (
    (${firstRoute(sql`true`)})
    union all
    select next.* from found, lateral (
      ${firstRoute(sql`(job, queue, is_active) > (found.job, found.queue, found.is_active)`)}
    ) next
  )
  select * from found
) listed`;
