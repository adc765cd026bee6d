import { and, eq, gt, sql } from "drizzle-orm";
import { defineJob, PermanentError, RetryAfter } from "tickbook";
import { z } from "zod";
import { db, messages, tenants } from "../db";

export const ofTenant = z.object({ tenantId: z.int() });

const mostInAnHour = 20;

export async function send(tenantId: number, text: string): Promise<void> {
  if ((await db.$count(tenants, eq(tenants.id, tenantId))) === 0) {
    throw new PermanentError("The tenant has left.");
  }
  const isRecent = and(eq(messages.tenantId, tenantId), gt(messages.sentAt, sql`now() - interval '1 hour'`));
  if ((await db.$count(messages, isRecent)) >= mostInAnHour) throw new RetryAfter("10m");
  await db.insert(messages).values({ tenantId, text });
}

export const welcome = defineJob({
  name: "welcome",
  input: ofTenant,
  // Someone is waiting for it.
  priority: 10,
  run: ({ input }) => send(input.tenantId, "Welcome!"),
});

export const trialReminder = defineJob({
  name: "trial-reminder",
  input: ofTenant,
  run: ({ input }) => send(input.tenantId, "Your trial ends tomorrow."),
});

export const weeklyReport = defineJob({
  name: "weekly-report",
  input: ofTenant,
  group: ({ tenantId }) => tenantId,
  run({ input, previous, scheduledFor, timeZone }) {
    const day = (instant: Date): string =>
      instant.toLocaleDateString("en-GB", { timeZone: timeZone ?? "UTC" });
    // After a week that failed, this one covers both.
    const since = previous ? day(previous.scheduledFor) : "the start";
    return send(input.tenantId, `Your report from ${since} to ${day(scheduledFor)}.`);
  },
});
