// Enabling and disabling, as pure decisions.
import type { StoredSchedule } from "../../db/queries/schedules/stored.ts";
import type { AuditChanges } from "../../db/vocabulary.ts";
import { fieldError } from "../errors.ts";
import type { Change, Decide } from "./change.ts";

export const enabledState = {
  disabledAt: null,
  disabledBy: null,
  disabledNote: null,
  disabledUntil: null,
} as const;

/** The fields that differ between two flat objects, as the audit log has them. */
export function differences(before: Record<string, unknown>, after: Record<string, unknown>): AuditChanges {
  const fields = Object.keys({ ...before, ...after });
  const pairs = fields.map(
    (field) => [field, { from: before[field] ?? null, to: after[field] ?? null }] as const,
  );
  return Object.fromEntries(pairs.filter(([, { from, to }]) => JSON.stringify(from) !== JSON.stringify(to)));
}

function stateFields({ disabledAt, disabledNote, disabledUntil }: StoredSchedule): Record<string, unknown> {
  return { enabled: disabledAt === null, note: disabledNote, until: disabledUntil };
}

function stateChange(before: StoredSchedule, after: StoredSchedule, actor: string): Change | null {
  const changes = differences(stateFields(before), stateFields(after));
  if (Object.keys(changes).length === 0 && (before.stateChosen || !after.disabledAt)) return null;
  return { after, audit: { actor, action: after.disabledAt ? "disable" : "enable", changes } };
}

export function disabling(actor: string, note: string | null, until: Date | null): Decide {
  return (schedule, now) => {
    if (until && until <= now) {
      const message = `until must be in the future, but is ${until.toISOString()}.`;
      throw fieldError({ field: "until", code: "invalid_input", message });
    }
    const state = {
      disabledAt: schedule.disabledAt ?? now,
      disabledBy: actor,
      disabledNote: note,
      disabledUntil: until,
    };
    return stateChange(schedule, { ...schedule, ...state, stateChosen: true }, actor);
  };
}

export function enabling(actor: string): Decide {
  return (schedule) => stateChange(schedule, { ...schedule, ...enabledState, stateChosen: true }, actor);
}

/** A pause that runs out leaves no choice behind, unless one is needed to outrank `enabled: false`. */
export const endingPause: Decide = (schedule, now) => {
  if (!schedule.disabledUntil || schedule.disabledUntil > now) return null;
  return stateChange(schedule, { ...schedule, ...enabledState, stateChosen: !schedule.enabled }, "tickbook");
};
