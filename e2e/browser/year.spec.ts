import { readFileSync } from "node:fs";
import { defineJob } from "tickbook";
import { createTestTickbook } from "tickbook/testing";
import { startPostgres } from "../../test/postgres.ts";
import { expectAccessible, expectToFitAPhone } from "./support/appearance.ts";
import { button, expect, panel, test as shared, toast, visit } from "./support/fixtures.ts";

const dayMs = 86_400_000;
const timeZone = "Europe/Berlin";
const now = Date.now();
const dateOf = (daysAgo: number) => new Date(now - daysAgo * dayMs).toLocaleDateString("sv-SE", { timeZone });

/** By how many days ago they struck. */
const errors: Record<number, string> = {
  301: "The payment gateway answered 503",
  300: "The payment gateway answered 503",
  214: "Customer 88213 has no currency",
  127: "The payment gateway answered 502",
  44: "Customer 90417 has no currency",
  43: "Customer 90417 has no currency",
};

/** Runs the real engine through 400 days of virtual time, with two outages and a pause. */
async function liveTheYear(databaseUrl: string) {
  const job = defineJob({
    name: "invoice-customers",
    retry: { attempts: 1 },
    async run({ scheduledFor }) {
      const daysAgo = Math.round((now - +scheduledFor) / dayMs - 0.25);
      await past.sleep(200_000 + ((daysAgo * 7919) % 60_000));
      const error = Object.entries(errors).find(
        ([ago]) => dateOf(+ago) === scheduledFor.toLocaleDateString("sv-SE", { timeZone }),
      );
      if (error) throw new Error(error[1]);
    },
  });
  const past = await createTestTickbook({
    databaseUrl,
    now: new Date(now - 400 * dayMs),
    jobs: [job],
    lease: "1d",
    retention: { failedJobs: "30d" },
  });
  // Half a day from now, so that the time of day at which the test runs never matters.
  const hour = (Number(new Date(now).toLocaleTimeString("en-GB", { timeZone, hour: "numeric" })) + 12) % 24;
  await past.schedules.upsert({
    name: "billing",
    cron: `0 ${hour} * * *`,
    timeZone,
    job,
    deadline: "2h",
    owner: "payments",
  });
  const until = (daysAgo: number) => now - daysAgo * dayMs - +past.now();
  await past.advance(until(260));
  await past.jump(until(257));
  await past.advance(until(170));
  await past.schedules.disable("billing", { until: new Date(now - 165 * dayMs) });
  await past.advance(until(81));
  await past.jump(until(79));
  await past.advance(until(0));
  await past.stop();
}

const test = shared.extend({
  config: "e2e/browser/support/year.config.ts",
  postgres: [
    async ({}, provide) => {
      const server = await startPostgres();
      await liveTheYear(server.url);
      await provide(server);
      await server.stop();
    },
    { scope: "worker", timeout: 180_000 },
  ],
});

test("two clicks tell which days went wrong and why, and a backfill turns the year green", async ({
  page,
}) => {
  await visit(page, "/recurring");
  await page.getByRole("link", { name: "billing", exact: true }).click();
  const year = panel(page, "Past year");
  await expect(year).toContainText(
    /Trouble on 11 days\. 36[45] ticks: \d+ completed, 6 failed, 5 missed, 5 skipped as disabled/,
  );
  await year
    .getByRole("option", { name: /1 failed/ })
    .nth(2)
    .click();
  await expect(
    year.getByRole("listitem").filter({ hasText: "Failed, with Error: Customer 88213 has no currency" }),
  ).toBeVisible();
  await page.mouse.move(0, 0);
  await page.keyboard.press("Escape");
  await expect(page.getByRole("tooltip")).toHaveCount(0);
  if (process.env.PICTURE) {
    await page.setViewportSize({ width: 1440, height: 860 });
    await page.screenshot({ path: process.env.PICTURE });
  }
  await expectAccessible(page);
  await expectToFitAPhone(page);
  await page.setViewportSize({ width: 1280, height: 720 });

  await year.getByRole("link", { name: "What went wrong" }).click();
  const groups = panel(page, "Failures by error").getByRole("button");
  await expect(groups).toHaveText([
    /3×Error Customer 90417 has no currency/,
    /3×Error The payment gateway answered 502/,
  ]);
  await groups.last().click();
  await expect(page.getByRole("row")).toHaveText([/Why/, /answered 502/, /answered 503/, /answered 503/]);
  await button(page, "Export").click();
  const download = page.waitForEvent("download");
  await page.getByRole("menuitem", { name: /CSV/ }).click();
  expect(
    readFileSync(await (await download).path(), "utf8").match(/^billing,.*,failed,.*gateway/gm),
  ).toHaveLength(3);
  await page.getByRole("link", { name: "billing", exact: true }).first().click();
  await expect(year).toContainText("answered 502");
  await button(year, "Close the day").click();

  await button(year, "Backfill…").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("status")).toContainText("6 failed, 5 missed, 5 skipped as disabled");
  await expectAccessible(page);
  await dialog.getByLabel("First day").fill(dateOf(0));
  await expect(dialog.getByRole("status")).toHaveText("to must be after from.");
  await dialog.getByLabel("First day").fill(dateOf(364));
  await button(dialog, "Run 16 ticks").click();
  await expect(toast(page, "Backfilling 16 ticks")).toBeVisible();
  await expect(panel(page, "Backfills")).toContainText(/Finished.*16 completed/);
  await expect(year).toContainText(/(36[45]) ticks: \1 completed\./);
  await expect(year.getByRole("option", { name: /failed|missed|skipped/ })).toHaveCount(0);

  await button(year, "Backfill…").click();
  await dialog.getByLabel("First day").fill(dateOf(364));
  await dialog.getByLabel("Ticks", { exact: true }).selectOption("all");
  await button(dialog, /^Run 36\d ticks/).click();
  await button(panel(page, "Backfills"), "Cancel").click();
  await expect(panel(page, "Backfills")).toContainText(/Cancelled.*\d+ not run/);
});
