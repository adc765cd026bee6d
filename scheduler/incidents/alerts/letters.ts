// From who is told what, to the alerts that say it.
import { randomUUID } from "node:crypto";
import type { Session } from "../../../db/database.ts";
import { listLastErrors } from "../../../db/queries/incidents/labels.ts";
import type { Letter } from "../../../db/queries/incidents/outbox.ts";
import { listOwnership } from "../../../db/queries/incidents/scope.ts";
import type { IncidentKind } from "../../../db/vocabulary.ts";
import type { Settings } from "../../runtime/settings.ts";
import type { QueuedAlert } from "./alert.ts";
import { beginningOf, composeAlert, endOf } from "./compose.ts";
import type { Heard, Mailing } from "./routing.ts";

const kindsWithErrors: IncidentKind[] = ["failing", "gave_up"];

function wantsError({ includeErrors, kind }: Heard): boolean {
  return includeErrors && kindsWithErrors.includes(kind);
}

export async function writeLetters(
  session: Session,
  mailings: Mailing[],
  { app = "", publicUrl }: Settings,
  now: Date,
): Promise<Letter<QueuedAlert>[]> {
  const ended = mailings.flatMap(({ kind, incidents }) => (kind === "resolved" ? incidents : []));
  const begun = mailings.flatMap(({ kind, incidents }) => (kind === "resolved" ? [] : incidents));
  const schedules = await listOwnership(session, [
    ...new Set(ended.flatMap(({ scheduleName }) => scheduleName ?? [])),
  ]);
  const errors = await listLastErrors(session, [
    ...new Set(begun.filter(wantsError).map(({ subject }) => subject)),
  ]);

  // Receivers that are told the same get the same id.
  const ids = new Map<string, string>();
  return mailings.map(({ kind, incidents, receiver, thread }) => {
    const news =
      kind === "resolved"
        ? incidents.map((incident) => endOf(incident, schedules, app))
        : incidents.map((incident) =>
            beginningOf(incident, wantsError(incident) ? errors.get(incident.subject) : undefined),
          );
    const alert = composeAlert(kind, news, now, publicUrl);
    const text = JSON.stringify(alert);
    if (!ids.has(text)) ids.set(text, randomUUID());
    return { channel: receiver, alert: { id: ids.get(text)!, ...alert, thread } };
  });
}
