import type { Database } from "../../../db/database.ts";
import { assembleTickbook } from "../../../scheduler/tickbook.ts";
import type { Accounts } from "./ledger.ts";

export type BookVerdict = Pick<Accounts, "due" | "run" | "skipped">;

const dayMs = 86_400_000;

/** The ledger's totals as the product itself tells them, for schedules whose ticks are a second apart or few. */
export async function askTheBook(
  database: Database,
  names: string[],
  lastTick: number,
): Promise<BookVerdict> {
  const { schedules } = assembleTickbook(database, {});
  const verdict = { due: 0, run: 0, skipped: 0 };
  for (const name of names) {
    const { days } = await schedules.account(name, {
      from: new Date(lastTick - dayMs),
      to: new Date(lastTick + 1),
    });
    for (const { date } of days.filter(({ due }) => due > 0)) {
      for (const { scheduledFor, count, outcome } of (await schedules.day(name, date)).ticks) {
        const upToLast = Math.max(0, Math.min(count, (lastTick - +scheduledFor) / 1000 + 1));
        verdict.due += upToLast;
        if (outcome !== "live") verdict[outcome === "skipped" ? "skipped" : "run"] += upToLast;
      }
    }
  }
  return verdict;
}
