import { expect, test } from "vitest";
import { defineJob } from "../../../scheduler/index.ts";
import { onBothDatabases } from "../../../test/engine.ts";
import { sql } from "../../drizzle.ts";

onBothDatabases((createCluster) => {
  test("the listings follow every change of a schedule, and its failures are thinned to those that hold", async () => {
    const { start, advance, database } = await createCluster();
    const broken = new Set(["a", "b"]);
    const job = defineJob({
      name: "work",
      run: ({ scheduleName }) => broken.has(scheduleName!) && Promise.reject(new Error("no")),
    });
    const { schedules } = await start({ jobs: [job] });
    const minutely = { cron: "* * * * *", job };
    await schedules.upsertMany([
      { ...minutely, name: "a", owner: "ada", tags: ["x", "y"] },
      { ...minutely, name: "b", owner: "bo", tags: ["z"] },
      { ...minutely, name: "gone", owner: "cy", tags: ["w"] },
      { name: "once", at: "2026-01-05T00:01:00Z", job },
    ]);
    await advance("2m");
    await schedules.upsert({ ...minutely, name: "a", owner: "dee", tags: ["y", "v"] });
    await schedules.remove("gone");
    broken.delete("b");
    await advance("1m");
    await schedules.disable("b");
    await advance("1m");

    expect(await schedules.labels()).toEqual({ owners: ["bo", "dee"], tags: ["v", "y", "z"] });
    expect(await database.query(sql`select name, is_active from tickbook.listings order by name`)).toEqual([
      { name: "a", isActive: true },
      { name: "b", isActive: false },
      { name: "once", isActive: false },
    ]);
    expect((await schedules.list({ status: "failing" })).items).toMatchObject([{ name: "a" }]);
    const noted = await database.query<{ scheduleName: string }>(
      sql`select schedule_name from tickbook.failed_runs`,
    );
    expect(noted.length).toBeLessThanOrEqual(2);
    expect(new Set(noted.map(({ scheduleName }) => scheduleName))).toEqual(new Set(["a"]));
  });
});
