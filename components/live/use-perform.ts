import { useQueryClient } from "@tanstack/react-query";
import { toast } from "sonner";
import type { Outcome } from "@/server/actions/outcome";

const noAnswer = "The server did not answer. Check whether it took effect before you try again.";

/** A server action reports its own errors as values; this adds the one that it cannot report. */
export function outcomeOf<Value>(action: Promise<Outcome<Value>>): Promise<Outcome<Value>> {
  return action.catch(() => ({ ok: false, code: "unavailable", message: noAnswer, errors: [] }));
}

/** Resolves to whether the action worked. `verb` completes "Could not …". */
export type Perform = <Value>(
  verb: string,
  action: Promise<Outcome<Value>>,
  report: (value: Value) => void,
) => Promise<boolean>;

/** Awaits a server action, brings the page up to date, and reports the outcome. */
export function usePerform(): Perform {
  const queryClient = useQueryClient();
  return async (verb, action, report) => {
    const outcome = await outcomeOf(action);
    const refreshed = queryClient.invalidateQueries();
    if (!outcome.ok) {
      toast.error(`Could not ${verb}`, { description: outcome.message });
      return false;
    }
    await refreshed;
    report(outcome.value);
    return true;
  };
}
