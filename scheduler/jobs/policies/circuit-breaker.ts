import type { Gate } from "./gate.ts";

type Circuit = { failures: number; openUntil?: never } | { failures?: never; openUntil: number };

const yearMs = 366 * 86_400_000;

/** The probe of a half-open circuit is the one job that takes a slot. */
export function circuitBreaker({ failures, openFor }: { failures: number; openFor: number }): Gate<Circuit> {
  return {
    // Failures in a row count however far apart they are, for a yearly job too.
    memoryMs: openFor + 2 * yearMs,
    admit({ state, holders, now }) {
      if (state?.openUntil === undefined) return { open: true, state, takesSlot: false };
      if (now < state.openUntil) return { open: false, opensAt: state.openUntil };
      return holders === 0 ? { open: true, state, takesSlot: true } : { open: false };
    },
    finished({ state, now }, { succeeded, tookSlot }) {
      const isOpen = state?.openUntil !== undefined;
      // Only the probe speaks for an open circuit, not a job that started before it opened.
      if (succeeded === null || (isOpen && !tookSlot)) return state;
      if (succeeded) return null;
      const inARow = (state?.failures ?? 0) + 1;
      return isOpen || inARow >= failures ? { openUntil: now + openFor } : { failures: inARow };
    },
  };
}
