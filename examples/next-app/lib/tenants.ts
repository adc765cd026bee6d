import { eq } from "drizzle-orm";
import { db, tenants } from "../db";
import { sealArchive } from "../jobs/archive";
import { trialReminder, weeklyReport, welcome } from "../jobs/mail";
import { getTickbook } from "./tickbook";

const trialMs = 13 * 86_400_000;

/** All of it happens, or none. A zone that Tickbook refuses leaves no tenant behind. */
export async function signUp(name: string, timeZone: string): Promise<void> {
  const tickbook = await getTickbook();
  await db.transaction(async (tx) => {
    const [tenant] = await tx.insert(tenants).values({ name, timeZone }).onConflictDoNothing().returning();
    if (!tenant) return;
    const input = { tenantId: tenant.id };
    const { jobs, schedules } = tickbook.within(tx);
    await jobs.enqueue(welcome, input);
    await jobs.enqueue(trialReminder, input, {
      key: `trial/${tenant.id}`,
      runAt: new Date(Date.now() + trialMs),
    });
    await schedules.upsert({
      name: `tenants/${tenant.id}/report`,
      cron: "0 8 * * 1",
      timeZone,
      job: weeklyReport,
      input,
    });
  });
}

export async function subscribe(tenantId: number): Promise<void> {
  const tickbook = await getTickbook();
  await db.transaction(async (tx) => {
    await tx.update(tenants).set({ isPaying: true }).where(eq(tenants.id, tenantId));
    await tickbook.within(tx).jobs.cancelMany({ filter: { key: `trial/${tenantId}` } });
  });
}

/** A second click makes no second job. */
export async function requestSeal(tenantId: number): Promise<void> {
  await (await getTickbook()).jobs.enqueue(sealArchive, { tenantId }, { key: `seal/${tenantId}` });
}

export async function leave(tenantId: number): Promise<void> {
  const tickbook = await getTickbook();
  await db.transaction(async (tx) => {
    const { jobs, schedules } = tickbook.within(tx);
    await tx.delete(tenants).where(eq(tenants.id, tenantId));
    await schedules.removeMany({ filter: { namePrefix: `tenants/${tenantId}/` } });
    await jobs.cancelMany({ filter: { key: `trial/${tenantId}` } });
  });
}
