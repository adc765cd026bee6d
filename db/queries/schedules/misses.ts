// A schedule's last miss: its newest missed ticks with no run between them. The fragments expect the table as `s`.
import type { Session } from "../../database.ts";
import { sql, type SQL } from "../../drizzle.ts";
import { instant, joinByKey, tableOf } from "../../sql.ts";
import type { MakeUp } from "../../vocabulary.ts";
import { isMissed } from "./status.ts";

export interface StoredMiss {
  /** Null, as is `missedTo`, where it has missed no tick. */
  missedFrom: Date | null;
  missedTo: Date | null;
  missedCount: number;
  missedCountExact: boolean;
  madeUpBy: MakeUp | null;
}

export const missColumns = {
  missedFrom: "timestamptz",
  missedTo: "timestamptz",
  missedCount: "integer",
  missedCountExact: "boolean",
  madeUpBy: "text",
} as const;

const carriesOn = sql`(fenced.missed_to is null or ${isMissed})`;

/** For the update that advances `s` by the row `fenced`. New missed ticks add to those that no run has followed. */
export function recordMiss({ now }: Session): SQL {
  return sql`
  miss_noted_at = case when fenced.missed_to is null then s.miss_noted_at else ${now} end,
  missed_from = coalesce(case when ${carriesOn} then s.missed_from end, fenced.missed_from),
  missed_to = coalesce(fenced.missed_to, s.missed_to),
  missed_count = case when ${carriesOn} then s.missed_count else 0 end + coalesce(fenced.missed_count, 0),
  missed_count_exact = (s.missed_count_exact or not ${carriesOn}) and fenced.missed_count_exact is not false,
  made_up_by = case when fenced.missed_to is null then s.made_up_by else fenced.made_up_by end`;
}

/** True of every schedule whose last miss was due or settled since then. It is spelt as the index `schedules_by_miss` is. */
export function hasMissSince(start: SQL): SQL {
  return sql`(s.last_missed_seq > 0 and greatest(s.missed_to, s.miss_noted_at) >= ${start})`;
}

/**
 * Whether nothing has made up for the last miss. Most schedules that have run since need no making up, and would
 * be listed for ever: so they count only if the miss reaches `since`, which is a day ago unless given.
 */
export function isUnmade(session: Session, since?: Date): SQL {
  const start = since ? instant(since) : sql`${session.now} - interval '24 hours'`;
  return sql`(${isMissed} or ${hasMissSince(start)} and s.made_up_by is null and (s.missed_to >= ${start}) is true)`;
}

/** For schedules that the session has locked. Only a replay of a miss's newest tick makes up for it. */
export async function noteReplays(session: Session, replays: { id: string; tick: Date }[]): Promise<void> {
  await session.query(sql`
    update tickbook.schedules s set made_up_by = 'replay'
    from ${tableOf("replay", replays, { id: "bigint", tick: "timestamptz" })}
    where s.id = replay.id and s.missed_to = replay.tick and s.made_up_by is null and ${joinByKey}`);
}
