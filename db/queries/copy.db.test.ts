import { sql } from "drizzle-orm/sql/sql";
import { afterAll, beforeAll, expect, inject, onTestFinished, test } from "vitest";
import { createDatabase } from "../../test/postgres.ts";
import type { Database } from "../database.ts";
import { openDatabase } from "../open.ts";
import { copyDatabase, type CopyProgress } from "./copy.ts";

// Copying knows nothing of the real tables, so these stand in for them with the most awkward values.
// The child's name sorts first, and so tests the order.
const tables = [
  sql`create table tickbook.z_parents (
        id bigint primary key generated always as identity, name text, input json, at timestamptz)`,
  sql`create table tickbook.a_children (parent_id bigint not null references tickbook.z_parents)`,
];

async function open(databaseUrl?: string) {
  const database = await openDatabase({ databaseUrl });
  for (const table of tables) await database.query(table);
  return database;
}

async function openTarget() {
  const target = await open(await createDatabase(inject("postgresUrl")));
  onTestFinished(target.close);
  return target;
}

const parentsOf = (database: Database) =>
  database.query(sql`select id, name, input::text, at from tickbook.z_parents order by id`);

let source: Database;
beforeAll(async () => {
  source = await open();
  await source.query(sql`
    insert into tickbook.z_parents (name, input, at) values
      (${'täglich 日次 "a",(b)\\ {c}\n'}, ${'{"b": 1, "a": "\\u0000\\ud800", "n": 12345678901234567890}'}::text::json,
       '2026-03-08T07:00:00.123Z'),
      ('', 'null', null), ('NULL', '"123"', null), (null, null, null)`);
  await source.query(
    sql`insert into tickbook.z_parents (name) select repeat('x', 5000) from generate_series(5, 1010)`,
  );
  await source.query(sql`delete from tickbook.z_parents where id > 1000`);
  await source.query(sql`insert into tickbook.a_children values (1), (1000)`);
});
afterAll(() => source.close());

test("every row arrives unchanged, in batches, and ids go on from where they were", async () => {
  const target = await openTarget();
  const progress: CopyProgress[] = [];
  expect(await copyDatabase(source, target, (step) => progress.push(step))).toBe(1002);

  expect(await parentsOf(target)).toEqual(await parentsOf(source));
  const steps = progress.filter(({ table }) => table === "z_parents");
  expect(steps.length).toBeGreaterThan(1);
  expect(steps.at(-1)).toMatchObject({ copied: 1000, total: 1000 });
  expect(await target.one(sql`insert into tickbook.z_parents default values returning id`)).toEqual({
    id: "1011",
  });
});

test("a target with data is refused and left as it was", async () => {
  const target = await openTarget();
  await target.query(sql`insert into tickbook.z_parents (name) values ('theirs')`);
  await expect(copyDatabase(source, target, () => {})).rejects.toThrow(
    "already has data, in tickbook.z_parents",
  );
  expect(await parentsOf(target)).toMatchObject([{ name: "theirs" }]);
});

test("a copy that fails part of the way leaves no rows, and can be run again", async () => {
  const target = await openTarget();
  const interrupt = ({ table }: CopyProgress) => {
    if (table === "a_children") throw new Error("Interrupted");
  };
  await expect(copyDatabase(source, target, interrupt)).rejects.toThrow("Interrupted");
  expect(await parentsOf(target)).toEqual([]);
  expect(await copyDatabase(source, target, () => {})).toBe(1002);
});
