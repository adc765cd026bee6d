"use server";

import type { BackfillOptions } from "../../scheduler/backfills/shapes.ts";
import { action } from "./action.ts";

export const beginBackfill = action(
  "operator",
  async ({ tickbook, actor }, name: string, options: BackfillOptions) => {
    const { ticks } = await tickbook.schedules.backfill(name, { ...options, dryRun: false, actor });
    return { ticks };
  },
);

export const cancelBackfill = action("operator", async ({ tickbook, actor }, backfillId: string) => {
  await tickbook.backfills.cancel(backfillId, { actor });
});
