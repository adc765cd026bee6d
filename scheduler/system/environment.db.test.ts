import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { onBothDatabases, story } from "../../test/engine.ts";
import { defineJob } from "../index.ts";

const billing = defineJob({ name: "billing", run() {} });
const config = { schedules: [{ cron: "* * * * *", job: billing }] };

onBothDatabases((cluster) => {
  test.each(["staging", undefined])(
    "a node in %s leaves production's copy alone until it is adopted",
    async (environment) => {
      const { start, advance, complaints } = await cluster();
      const production = await start({ ...config, environment: "production" });
      await production.stop();
      const { jobId } = await production.jobs.enqueue(billing);

      const node = await start({ jobs: [billing], environment });
      await advance("90s");
      const halt = expect.stringMatching(/belongs to the environment "production".*tickbook adopt/);
      expect(complaints).toEqual([halt]);
      expect(await node.system.health()).toMatchObject({ ok: false, scheduler: "stalled", problems: [halt] });
      expect(await node.system.environment()).toEqual({ name: "production", halt });
      expect(await node.jobs.get(jobId)).toMatchObject({ state: "Enqueued" });
      expect(await node.schedules.get("billing")).toMatchObject({ recent: [], retiredAt: null });

      await node.declare(config);
      expect(await node.system.adopt()).toBe("production");
      await advance("1s");
      expect(await node.system.health()).toMatchObject({ ok: true });
      expect(await story(node, "billing")).toEqual(["00:01:00 Completed"]);
      expect((await node.audit.list({ action: "adopt" })).items).toMatchObject([
        { changes: { environment: { from: "production", to: environment ?? null } } },
      ]);
    },
  );

  test("a dump that is restored beneath a running node stops it before its next tick or job", async () => {
    const { start, advance, database } = await cluster();
    const node = await start({ ...config, environment: "staging", lease: "200s" });
    await database.query(sql`update tickbook.environment set name = 'production'`);
    const { jobId } = await node.jobs.enqueue(billing);
    await advance("61s");
    expect(await story(node, "billing")).toEqual([]);
    expect(await node.jobs.get(jobId)).toMatchObject({ state: "Enqueued" });
    await database.query(sql`delete from tickbook.nodes`);
    await advance("10s");
    expect(await node.system.health()).toMatchObject({ ok: false });
    expect(await node.system.nodes()).toEqual([]);
  });
});
