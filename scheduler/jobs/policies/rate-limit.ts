import type { Gate, GateView } from "./gate.ts";

/** The times of recent starts, oldest first. */
type Starts = number[];

/** A sliding window, since a fixed one lets twice the count through around its edge. */
export function rateLimit({ count, per }: { count: number; per: number }): Gate<Starts> {
  function inWindow({ state, now }: GateView<Starts>): Starts {
    return (state ?? []).filter((start) => start > now - per);
  }
  return {
    memoryMs: per,
    admit(view) {
      const starts = inWindow(view);
      if (starts.length < count) return { open: true, state: [...starts, view.now], takesSlot: false };
      return { open: false, opensAt: starts[starts.length - count]! + per };
    },
    // A handler begins a little after its admission, and the limit is on beginnings.
    started(view, admittedAt) {
      const starts = inWindow(view);
      const own = starts.indexOf(admittedAt);
      return [...starts.filter((_start, index) => index !== own), view.now];
    },
  };
}
