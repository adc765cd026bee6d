import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sql } from "drizzle-orm/sql/sql";
import { expect, onTestFinished, test, vi } from "vitest";
import { folderWith } from "../test/folder.ts";
import { watchDisk } from "../test/power-cut.ts";
import { prepareDataDir } from "../test/snapshots.ts";
import { createDatabase } from "./database.ts";
import { openEmbedded } from "./embedded.ts";

/** Files can be overwritten, but cannot grow. Gives the function that makes room again. */
function fillDisk() {
  const { writeSync, statfsSync } = fs;
  const spies = [
    vi.spyOn(fs, "statfsSync").mockImplementation((path) => ({ ...statfsSync(path), bavail: 0 })),
    vi.spyOn(fs, "writeSync").mockImplementation((descriptor, data, offset, length, position) => {
      const stats = fs.fstatSync(descriptor);
      if (stats.isFile() && position >= stats.size) {
        throw Object.assign(new Error("full"), { code: "ENOSPC" });
      }
      return writeSync(descriptor, data, offset, length, position);
    }),
  ];
  syncBuiltinESMExports();
  const makeRoom = () => (spies.forEach((spy) => spy.mockRestore()), syncBuiltinESMExports());
  onTestFinished(makeRoom);
  return makeRoom;
}

test("in a folder that others can read, the files are private; on a full disk they stay whole, and work goes on after", async () => {
  const dataDir = fs.mkdtempSync(join(tmpdir(), "tickbook-data-"));
  onTestFinished(() => fs.rmSync(dataDir, { recursive: true }));
  fs.chmodSync(dataDir, 0o755);
  await prepareDataDir(dataDir);
  const database = createDatabase(await openEmbedded(dataDir));
  await database.query(sql`create table notes as select 'kept' as note`);
  await database.query(sql`create table empty (note text)`);
  const isOpenToOthers = (path) => fs.statSync(join(dataDir, path)).mode & 0o077;
  expect(fs.readdirSync(dataDir, { recursive: true }).filter(isOpenToOthers)).toEqual([]);

  const makeRoom = fillDisk();
  const full = { name: "Outage", reason: "disk_full" };
  await expect(database.query(sql`insert into empty values ('lost')`)).rejects.toMatchObject(full);
  expect(await database.query(sql`select note from notes`)).toEqual([{ note: "kept" }]);

  // PostgreSQL cannot go on without a new segment for its log.
  const needsSegment = database.transaction(async (session) => {
    await session.query(sql`select pg_switch_wal()`);
    await session.query(sql`update notes set note = 'lost'`);
  });
  await expect(needsSegment).rejects.toMatchObject(full);
  await expect(database.query(sql`select 1`)).rejects.toMatchObject({ ...full, mayHaveCommitted: false });

  makeRoom();
  await database.query(sql`insert into notes values ('later')`);
  expect(await database.query(sql`select note from notes`)).toEqual([{ note: "kept" }, { note: "later" }]);
  await database.close();
});

test("a power cut loses nothing that was committed, whichever sectors had reached the disk", async () => {
  const folder = await folderWith({});
  const dataDir = join(folder, "data");
  await prepareDataDir(dataDir);
  const disk = watchDisk(dataDir);
  const database = createDatabase(await openEmbedded(dataDir));
  onTestFinished(database.close);
  await database.query(sql`create table notes (id integer primary key, round integer, padding text)`);

  const seeds = [1, 2, 3];
  for (const seed of seeds) {
    await database.query(sql`
      insert into notes select id, ${seed}, repeat('x', 200) from generate_series(1, ${1000 * seed}::integer) id
      on conflict (id) do update set round = excluded.round`);
    let state = seed;
    const hasArrived = () => seed > 1 && (state = (state * 48_271) % 2_147_483_647) % 2 === 0;
    await database.transaction(async (session) => {
      await session.query(sql`update notes set round = 0 where id % 2 = 0`);
      disk.cut(join(folder, `cut-${seed}`), hasArrived);
      await session.query(sql`update notes set round = ${seed}`);
    });
    await database.query(sql`vacuum notes`);
    if (seed === 2) await database.query(sql`checkpoint`);
  }

  disk.stop();
  for (const seed of seeds) {
    const survivor = createDatabase(await openEmbedded(join(folder, `cut-${seed}`)));
    const rounds = await survivor.query(sql`select round, count(*)::integer from notes group by 1`);
    await survivor.query(sql`set enable_seqscan = off`);
    const indexed = await survivor.one(sql`select count(*)::integer from notes where id > 0`);
    await survivor.close();
    expect([rounds, indexed]).toEqual([[{ round: seed, count: 1000 * seed }], { count: 1000 * seed }]);
  }
});
