// Triggers and replays: jobs that an operator asks for, which leave the cursor where it is.
import { readNow, type Session } from "../../db/database.ts";
import { findNewestMissed, findSkippedSpan, type SkippedSpan } from "../../db/queries/schedules/history.ts";
import { noteReplays } from "../../db/queries/schedules/misses.ts";
import type { StoredSchedule } from "../../db/queries/schedules/stored.ts";
import { recordAudit } from "../../db/queries/system/audit.ts";
import { TickbookError } from "../errors.ts";
import { holds } from "../timing/index.ts";
import { quoted } from "../words.ts";
import { standingPlan } from "../ticks/planner.ts";
import { resolveFolded } from "../ticks/timing-in-force.ts";
import { settleLocked, type ScheduleWriter } from "./writer.ts";

interface ExtraRun {
  schedule: StoredSchedule;
  tick: Date;
}

export function assertRunsHere({ name, external }: StoredSchedule): void {
  if (external) {
    throw new TickbookError(
      "conflict",
      `${quoted(name)} only watches work that runs elsewhere, so Tickbook cannot run it.`,
    );
  }
}

/** For locked schedules. Gives the jobs' ids. */
async function makeRuns(
  writer: ScheduleWriter,
  runs: ExtraRun[],
  action: "trigger" | "replay",
  actor: string,
): Promise<string[]> {
  const { session } = writer;
  const entries = await settleLocked(
    writer,
    runs.map(({ schedule, tick }) => ({
      plan: { ...standingPlan(schedule), runs: [tick.getTime()] },
      schedule,
      source: action === "trigger" ? "manual" : "replay",
    })),
  );
  if (action === "replay") {
    await noteReplays(
      session,
      runs.map(({ schedule, tick }) => ({ id: schedule.id, tick })),
    );
  }
  const jobIds = entries.map(({ jobId }) => jobId!);
  await recordAudit(
    session,
    runs.map(({ schedule, tick }, index) => ({
      actor,
      action,
      targetType: "schedule",
      target: schedule.name,
      changes: {
        jobId: { from: null, to: jobIds[index] },
        ...(action === "replay" && { scheduledFor: { from: null, to: tick } }),
      },
    })),
  );
  return jobIds;
}

export async function triggerSchedules(
  writer: ScheduleWriter,
  schedules: StoredSchedule[],
  actor: string,
): Promise<string[]> {
  const tick = await readNow(writer.session);
  return makeRuns(
    writer,
    schedules.map((schedule) => ({ schedule, tick })),
    "trigger",
    actor,
  );
}

async function holdsTick(session: Session, span: SkippedSpan, tick: Date): Promise<boolean> {
  if (span.foldedTiming === null) return span.scheduledFor.getTime() === tick.getTime();
  const { timing } = await resolveFolded(session, span.foldedTiming);
  return holds(timing, tick.getTime());
}

export async function replayTick(
  writer: ScheduleWriter,
  { schedule, tick }: ExtraRun,
  keep: number,
  actor: string,
): Promise<string[]> {
  const span = await findSkippedSpan(writer.session, schedule.id, keep, tick);
  const at = tick.toISOString();
  if (!span || !(await holdsTick(writer.session, span, tick))) {
    throw new TickbookError(
      "not_found",
      `The history of ${quoted(schedule.name)} has no skipped tick at ${at}.`,
    );
  }
  if (span.replayed) {
    throw new TickbookError(
      "conflict",
      `The tick at ${at} of ${quoted(schedule.name)} has already been replayed.`,
    );
  }
  return makeRuns(writer, [{ schedule, tick }], "replay", actor);
}

export async function replayNewestMissed(
  writer: ScheduleWriter,
  schedules: StoredSchedule[],
  { keep, since }: { keep: number; since?: Date },
  actor: string,
): Promise<string[]> {
  const byId = new Map(schedules.map((schedule) => [schedule.id, schedule]));
  const missed = await findNewestMissed(writer.session, [...byId.keys()], keep, since);
  return makeRuns(
    writer,
    missed.map(({ id, tick }) => ({ schedule: byId.get(id)!, tick })),
    "replay",
    actor,
  );
}
