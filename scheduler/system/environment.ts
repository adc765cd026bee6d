// A database is stamped with its environment, so that a copy of it does not do production's work somewhere else.
import type { Database, Session } from "../../db/database.ts";
import { recordAudit } from "../../db/queries/system/audit.ts";
import { readStamp, restamp, stampIfUnstamped } from "../../db/queries/system/environment.ts";
import { sendAtCommit } from "../runtime/signals.ts";
import { quoted } from "../words.ts";

/** Stamps the database at first use. Where a node of this environment must keep off it, gives the reason. */
export async function checkStamp(session: Session, own: string | undefined): Promise<string | undefined> {
  const stamp = await readStamp(session);
  if (stamp === null && own !== undefined) {
    await stampIfUnstamped(session, own);
    return checkStamp(session, own);
  }
  if (stamp === null || stamp === own) return undefined;
  const named = own === undefined ? "names none" : `is in ${quoted(own)}`;
  return (
    `The database belongs to the environment ${quoted(stamp)}, and this node ${named}, so it schedules and runs nothing. ` +
    "If the database is a copy, run `tickbook adopt`. Otherwise check DATABASE_URL and TICKBOOK_ENVIRONMENT."
  );
}

/** Null takes the stamp off. Gives the one that it had. */
export function adoptDatabase(
  database: Database,
  name: string | null,
  actor: string,
): Promise<string | null> {
  return database.transaction(async (session) => {
    const before = await readStamp(session);
    if (before === name) return before;
    await restamp(session, name);
    const changes = { environment: { from: before, to: name } };
    await recordAudit(session, [
      { actor, action: "adopt", targetType: "environment", target: name ?? before!, changes },
    ]);
    if (database.listen) await sendAtCommit(session, ["nodes"]);
    return before;
  });
}
