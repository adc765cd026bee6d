import { LRUCache } from "lru-cache";
import { listTicks } from "./sets.ts";
import type { Ticks } from "./timing.ts";
import { hourMs, modulo } from "./units.ts";
import type { Zone } from "./zone.ts";
import { wallOf } from "./zoned.ts";

/** A year of days, twice over. An open page asks for the same ones again and again. */
const mostCountsKept = 800;
const walkedCounts = new WeakMap<Ticks, LRUCache<string, number>>();
const worthKeeping = 100;

/** How many ticks there are from `from` until just before `to`. */
export function countTicks(ticks: Ticks, from: number, to: number): number {
  if (to <= from) return 0;
  if (ticks.count) return ticks.count(from, to);
  const key = `${from} ${to}`;
  const known = walkedCounts.get(ticks);
  const count = known?.get(key) ?? listTicks(ticks, from - 1, to - 1, Infinity).length;
  if (count >= worthKeeping) {
    walkedCounts.set(ticks, (known ?? new LRUCache({ max: mostCountsKept })).set(key, count));
  }
  return count;
}

/** For ticks that come alike in every hour that has any. Only at the ends, and near a change of the clocks, does it walk them. */
export function countingByHour(ticks: Ticks, zone: Zone, ticksInAnHour: number): Required<Ticks>["count"] {
  return (from, to) => {
    let count = 0;
    for (let tick = ticks.next(from - 1); tick !== null && tick < to;) {
      const start = tick - modulo(wallOf(zone, tick), hourMs);
      const end = Math.min(start + hourMs, to);
      const isWhole =
        start >= from && end === start + hourMs && Math.abs(zone.changeNear(tick).at - tick) > 3 * hourMs;
      count += isWhole ? ticksInAnHour : listTicks(ticks, tick - 1, end - 1, Infinity).length;
      from = end;
      tick = ticks.next(end - 1);
    }
    return count;
  };
}
