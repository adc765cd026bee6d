// A schedule's row, in the parts that statements read. Each list gives both a type and its columns.
import { sql, type GetColumnData, type SQL } from "../../drizzle.ts";
import { definitionColumns, policyColumns, schedules, timingColumns } from "../../schema/schedules.ts";
import { snakeCase, type ColumnType } from "../../sql.ts";
import type { WithCalendars } from "../calendars/versions.ts";

type Field = keyof typeof schedules.$inferSelect;

export type Fields<Key extends Field> = { [Each in Key]: GetColumnData<(typeof schedules)[Each]> };

function keysOf<Group extends object>(group: Group): (keyof Group)[] {
  return Object.keys(group) as (keyof Group)[];
}

export type TimingColumns = Fields<keyof typeof timingColumns>;

/** All that decides its ticks. The last two are not part of a definition: storing it gives them. */
export const timingFields = [...keysOf(timingColumns), "anchorMs", "calendarKeys"] as const;
export type TimingFields = TimingColumns & Partial<Fields<"anchorMs">> & WithCalendars;

export const definitionFields = keysOf(definitionColumns);
/** A checked definition, with every default filled in. Nodes also store their declarations in this shape. */
export type Definition = Fields<(typeof definitionFields)[number]>;

/** What operators chose. */
export const choiceFields = [
  "overrideCron",
  "overrideTimeZone",
  "stateChosen",
  "disabledAt",
  "disabledBy",
  "disabledNote",
  "disabledUntil",
] as const;

const passFields = [
  ...timingFields,
  ...keysOf(policyColumns),
  "name",
  "version",
  "overrideCron",
  "overrideTimeZone",
  "retiredAt",
  "disabledAt",
  "disabledUntil",
  "cursor",
  "nextTick",
  "waitingTick",
  "runCount",
  "finishedAt",
  "entryCount",
] as const;

/** All that a pass needs to know of a schedule. */
export interface PassSchedule extends Fields<(typeof passFields)[number]>, Pick<WithCalendars, "calendars"> {
  id: string;
  /** Whether any schedule acts on what becomes of its ticks. */
  isAwaited: boolean;
  liveJobId: string | null;
}

const storedFields = [
  ...passFields,
  ...definitionFields,
  ...choiceFields,
  "revision",
  "declaredBy",
  "activePingKey",
  "lastRunAt",
  "failuresInARow",
] as const;

export type StoredSchedule = PassSchedule & Fields<(typeof storedFields)[number]>;

export function typesOf<Key extends Field>(fields: readonly Key[]): Record<Key, ColumnType> {
  const types = fields.map((field) => [field, schedules[field].getSQLType()]);
  return Object.fromEntries(types);
}

// The fragments below expect the table under the alias `s`.

/** JSON comes as its text. */
function columnsOf(fields: readonly Field[]): SQL {
  const columns = [...new Set(fields)].map(
    (field) => `s.${snakeCase(field)}${schedules[field].dataType === "json" ? "::text" : ""}`,
  );
  return sql.raw(columns.join(", "));
}

export const liveJobId = sql`
  (select min(id) from tickbook.jobs
   where schedule_name = s.name and finished_at is null and backfill_id is null group by schedule_name)`;

export const isFollowed = sql`exists (select from tickbook.schedules where follows = s.name and follows is not null) is true`;

const workedOut = sql`${liveJobId} as live_job_id, s.disable_after_failures is not null or ${isFollowed} as is_awaited`;

export const passColumns = sql`s.id, ${columnsOf(passFields)}, ${workedOut}`;
export const storedColumns = sql`s.id, ${columnsOf(storedFields)}, ${workedOut}`;

export const zoneInForce = sql`coalesce(s.override_time_zone, s.time_zone)`;

/** The `TimingFields`, with an operator's override laid over them. */
export const timingInForce = sql`
  coalesce(s.override_cron, s.cron) as cron, ${zoneInForce} as time_zone,
  ${columnsOf(timingFields.filter((field) => field !== "cron" && field !== "timeZone"))}`;
