import { useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useState, useTransition } from "react";
import { flushSync } from "react-dom";
import { toast } from "sonner";
import { outcomeOf } from "@/components/live/use-perform";
import { paths } from "@/components/paths";
import type { AuditChanges } from "@/db/vocabulary";
import type { FieldError } from "@/scheduler/errors";
import { saveSchedule, type Draft } from "@/server/actions/definitions";
import type { Refusal } from "@/server/actions/outcome";
import { checkTiming, type CheckedTiming } from "./check-timing";
import { blankDraft, changesBetween, draftOf, merged, type StoredSchedule } from "./draft";

export interface Editor {
  draft: Draft;
  checked: CheckedTiming;
  change(changes: Partial<Draft>): void;
  errorsAt(field: keyof Draft): FieldError[];
  /** A refusal that no field accounts for. */
  failure: string | null;
  /** What someone else has changed since this edit began; null where nobody has. */
  theirChanges: AuditChanges | null;
  /** Goes on from their version, with or without the edits made here. */
  catchUp(keepEdits: boolean): void;
  saving: boolean;
  save(): void;
}

/** An error at `input.list` stands at the field `input`. */
function fieldOf(error: FieldError): string {
  return error.field.split(".")[0]!;
}

/** `stored` is the schedule as it is now, kept live; null for a new one. */
export function useEditor(stored: StoredSchedule | null, onRefused: () => void): Editor {
  const [base, setBase] = useState(stored);
  const [draft, setDraft] = useState(base ? draftOf(base) : blankDraft);
  const [refusal, setRefusal] = useState<Refusal | null>(null);
  const [saving, startSaving] = useTransition();
  const router = useRouter();
  const queryClient = useQueryClient();

  const checked = checkTiming(draft);
  // While it is saving, the newer revision may be this edit's own.
  const overtaken = base && stored && stored.revision !== base.revision && !saving;
  const refusedFields = refusal?.errors.filter((error) => fieldOf(error) in draft) ?? [];

  async function submit(): Promise<void> {
    const outcome = await outcomeOf(saveSchedule(draft, base?.revision ?? 0));
    if (outcome.ok) {
      toast.success(`${base ? "Saved" : "Created"} ${outcome.value.name}`);
      return startSaving(() => router.push(paths.schedule(outcome.value.name)));
    }
    if (outcome.code === "conflict") await queryClient.invalidateQueries();
    // The fields must show their errors before one of them can be given the focus.
    flushSync(() => setRefusal(outcome));
    onRefused();
  }

  return {
    draft,
    checked,
    saving,
    failure: refusal && refusedFields.length === 0 && !overtaken ? refusal.message : null,
    theirChanges: overtaken ? changesBetween(draftOf(base), draftOf(stored)) : null,
    change(changes) {
      setDraft({ ...draft, ...changes });
      // Another dialect may accept the expression, and another job type the input.
      const touched = [...Object.keys(changes), changes.dialect && "cron", changes.job && "input"];
      const errors = refusedFields.filter((error) => !touched.includes(fieldOf(error)));
      setRefusal(refusal && errors.length > 0 ? { ...refusal, errors } : null);
    },
    errorsAt(field) {
      const found = checked.errors.filter((error) => error.field === field);
      return found.length > 0 ? found : refusedFields.filter((error) => fieldOf(error) === field);
    },
    catchUp(keepEdits) {
      if (!base || !stored) return;
      setDraft(keepEdits ? merged(draftOf(base), draft, draftOf(stored)) : draftOf(stored));
      setBase(stored);
      setRefusal(null);
    },
    save: () => saving || startSaving(submit),
  };
}
