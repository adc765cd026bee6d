import type { Session } from "../../db/database.ts";
import { listFollowers } from "../../db/queries/schedules/chains.ts";
import { deleteSchedules, lockSchedules } from "../../db/queries/schedules/write.ts";
import { recordAudit } from "../../db/queries/system/audit.ts";
import { TickbookError } from "../errors.ts";
import { listed, quoted } from "../words.ts";
import { auditedFields } from "./edit.ts";
import { differences } from "../differences.ts";

/** Refuses where a schedule that stays follows one of these. */
export async function checkUnfollowed(
  session: Session,
  names: string[],
  leaving: ReadonlySet<string>,
): Promise<void> {
  const staying = (await listFollowers(session, names)).filter(({ name }) => !leaving.has(name));
  const followed = staying[0]?.follows;
  if (followed === undefined) return;
  const followers = staying.flatMap(({ name, follows }) => (follows === followed ? name : []));
  const message = `${quoted(followed)} is followed by ${listed(followers)}, which would never run again.`;
  throw new TickbookError(
    "conflict",
    `${message} Change or remove ${followers.length > 1 ? "them" : "it"} first.`,
  );
}

/** Gives how many there were. `leaving` are all that go, in this batch or another. */
export async function removeSchedules(
  session: Session,
  names: string[],
  leaving: ReadonlySet<string>,
  actor: string,
): Promise<number> {
  const schedules = await lockSchedules(session, names);
  if (schedules.length === 0) return 0;
  await checkUnfollowed(
    session,
    schedules.map(({ name }) => name),
    leaving,
  );
  await deleteSchedules(
    session,
    schedules.map(({ id }) => id),
  );
  await recordAudit(
    session,
    schedules.map((schedule) => ({
      actor,
      action: "delete",
      targetType: "schedule",
      target: schedule.name,
      changes: differences(auditedFields(schedule), {}),
    })),
  );
  return schedules.length;
}
