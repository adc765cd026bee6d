import type { Session } from "../../database.ts";
import { eq, isNotNull, sql, type SQL } from "../../drizzle.ts";
import { schedules } from "../../schema/schedules.ts";
import { arrayOf, columnList, joinByKey, tableOf } from "../../sql.ts";
import { withCalendars } from "../calendars/versions.ts";
import {
  choiceFields,
  definitionFields,
  storedColumns,
  typesOf,
  type Fields,
  type StoredSchedule,
} from "./stored.ts";

const newFields = [
  ...definitionFields,
  "anchorMs",
  "calendarKeys",
  "activePingKey",
  "declaredBy",
  "disabledAt",
  "cursor",
  "nextTick",
  "finishedAt",
] as const;
const newColumns = typesOf(newFields);

export type NewSchedule = Fields<(typeof newFields)[number]>;

// Rows are inserted and locked in one order everywhere, so that bulk writers cannot deadlock.
const lockOrder = sql`order by name collate "C"`;

/** Leaves existing schedules alone, and gives their names. */
export async function insertSchedules(
  session: Session,
  app: string,
  given: NewSchedule[],
): Promise<string[]> {
  // The cursor starts when it is stored, or before an instant of `at` that has passed.
  const createdAt = sql`least(cursor, ${session.now})`;
  const existing = await session.query<{ name: string }>(sql`
    with given as (select * from ${tableOf("given", given, newColumns)}),
    inserted as (
      insert into tickbook.schedules (${columnList(newColumns)}, created_by, created_at, filed_count)
      select ${columnList(newColumns)}, ${app}, ${createdAt}, 0 from given ${lockOrder}
      on conflict (name) do nothing
      returning name
    )
    select name from given except select name from inserted`);
  const taken = new Set(existing.map(({ name }) => name));
  const created = given.flatMap(({ name }) => (taken.has(name) ? [] : name));
  if (created.length > 0) await continueRevisions(session, created);
  return [...taken];
}

/** In a later statement than the insert, in order to see a removal that the insert waited for. */
async function continueRevisions(session: Session, names: string[]): Promise<void> {
  await session.query(sql`
    with removed as (
      delete from tickbook.removed_schedules where name = any (${arrayOf("text", names)}) returning name, revision
    )
    update tickbook.schedules s set revision = removed.revision + 1 from removed where s.name = removed.name`);
}

async function readWhere(session: Session, condition: SQL): Promise<StoredSchedule[]> {
  const statement = sql`select ${storedColumns} from tickbook.schedules s where ${condition} order by id`;
  return withCalendars(session, await session.query<StoredSchedule>(statement));
}

export function readSchedules(session: Session, names: readonly string[]): Promise<StoredSchedule[]> {
  return readWhere(session, sql`name = any (${arrayOf("text", names)})`);
}

/** Reads in a later statement than it locks, in order to see the jobs that the lock's last holder made. */
export async function lockSchedules(
  session: Session,
  names: readonly string[],
  { skipLocked }: { skipLocked?: boolean } = {},
): Promise<StoredSchedule[]> {
  const locked = await session.query<{ id: string }>(sql`
    select id from tickbook.schedules where name = any (${arrayOf("text", names)}) ${lockOrder}
    for update ${skipLocked ? sql`skip locked` : sql``}`);
  const ids = locked.map(({ id }) => id);
  return readWhere(session, sql`id = any (${arrayOf("bigint", ids)})`);
}

const editableColumns = typesOf([
  ...newFields,
  ...choiceFields,
  "revision",
  "retiredAt",
  "waitingTick",
  "runCount",
  "failuresInARow",
]);

/** For schedules that the session has locked. */
export async function saveSchedules(session: Session, edited: StoredSchedule[]): Promise<void> {
  await session.query(sql`
    update tickbook.schedules s
    set version = s.version + 1, (${columnList(editableColumns)}) = (
      select ${columnList(editableColumns)} from (select edited.*) fields
    )
    from ${tableOf("edited", edited, { id: "bigint", ...editableColumns })}
    where s.id = edited.id and ${joinByKey}`);
}

/** Voids plans that were made before these schedules had a live job again. */
export async function raiseVersions(session: Session, names: readonly string[]): Promise<void> {
  await session.query(sql`
    update tickbook.schedules set version = version + 1
    where id in (select id from tickbook.schedules where name = any (${arrayOf("text", names)}) ${lockOrder} for update)`);
}

/** For schedules that the session has locked. */
export async function deleteSchedules(session: Session, ids: string[]): Promise<void> {
  const given = arrayOf("bigint", ids);
  await session.query(sql`
    with entries as (delete from tickbook.history where schedule_id = any (${given})),
    awaited as (delete from tickbook.awaited_ticks where schedule_id = any (${given})),
    removed as (delete from tickbook.schedules where id = any (${given}) returning name, revision)
    insert into tickbook.removed_schedules (name, revision) select name, revision from removed
    on conflict (name) do update set revision = greatest(removed_schedules.revision, excluded.revision)`);
}

export function listDeclared(session: Session, app: string): Promise<{ name: string; retired: boolean }[]> {
  const retired = isNotNull(schedules.retiredAt).mapWith(Boolean);
  return session.run((orm) =>
    orm.select({ name: schedules.name, retired }).from(schedules).where(eq(schedules.declaredBy, app)),
  );
}
