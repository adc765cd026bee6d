import { expect, test } from "vitest";
import { createCluster } from "../../../test/engine.ts";
import type { Session } from "../../database.ts";
import { sql, type SQL } from "../../drizzle.ts";
import { compile } from "../../sql.ts";
import { claimJobs } from "./claim.ts";

const request = {
  ...{ node: "a", leaseMs: 1000, queues: undefined, types: ["a", "b"], lastQueue: "", isContended: false },
  ...{ free: 20, ahead: 0, aheadTypes: [], failOnCrashTypes: [], gatedTypes: [] },
};

test.each([0, 3])("a claim's plan that is made among %i jobs, and kept, suits any number", async (count) => {
  const { client, database } = await createCluster("postgres");
  const { schedules } = client();
  await schedules.upsertMany(
    Array.from({ length: count }, (_, index) => ({ name: `s${index}`, job: "a", manual: true })),
  );
  await schedules.triggerMany({ filter: {} });
  await database.query(sql`vacuum analyze tickbook.jobs, tickbook.schedules`);

  let claim!: SQL;
  await claimJobs(
    { now: database.now, query: async (statement) => ((claim = statement), []) } as Session,
    request,
  );
  const { sql: text, params } = compile(claim);
  const kept = { keepsPlan: true };
  await database.query(sql.raw(`prepare claim as ${text}`), kept);
  const plan = await database.query<object>(
    sql.raw(`explain execute claim (${params.map(() => "null")})`),
    kept,
  );
  await database.query(sql`deallocate claim`, kept);

  const scans = plan.flatMap(
    (line) =>
      /(\w+ Scan|Scan Backward)( using \w+)? on (jobs|schedules)\w*/.exec(Object.values(line)[0])?.[0] ?? [],
  );
  expect(new Set(scans.map((scan) => /using (\w+)/.exec(scan)?.[1] ?? scan))).toEqual(
    new Set(["jobs_ready", "jobs_pkey", "jobs_finished_by_schedule", "schedules_name_unique"]),
  );
});
