import type { Arena } from "./arena.ts";
import type { ContenderName } from "./contenders/index.ts";
import type { Measure } from "./measures/measure.ts";

export interface Trial {
  measure: Measure;
  contender: ContenderName;
  round: number;
}

/** For making a database, and for a trial that takes a little longer than it did before. */
const marginMs = 1500;

/** Each round starts with another contender, so that none always follows the same one. */
export function listTrials(measures: Measure[], chosen: ContenderName[], rounds: number): Trial[] {
  return Array.from({ length: rounds }, (_, index) =>
    measures.flatMap((measure) => {
      const names = measure.contenders.filter(
        (name) => chosen.includes(name) && (index === 0 || !measure.once?.includes(name)),
      );
      return names.map((_, place) => ({
        measure,
        contender: names[(place + index) % names.length]!,
        round: index + 1,
      }));
    }),
  ).flat();
}

/** Orders the trials: one that needs a minute's edge takes the next, and the others fill the time until then. */
export class Agenda {
  readonly #arena: Arena;
  readonly #tookMs = new Map<string, number>();
  #pending: Trial[];

  constructor(arena: Arena, trials: Trial[]) {
    this.#arena = arena;
    this.#pending = trials;
  }

  /** The trials to run now, at the same time. Empty at the end. */
  next(): Trial[] {
    const chosen = this.#choose();
    const taken = this.#pending.filter(
      (trial) => trial === chosen || (trial.measure.together && trial.measure === chosen?.measure),
    );
    this.#pending = this.#pending.filter((trial) => !taken.includes(trial));
    return taken;
  }

  noteDuration({ measure, contender }: Trial, ms: number): void {
    this.#tookMs.set(`${measure.name} ${contender}`, ms);
  }

  #choose(): Trial | undefined {
    const atEdge = this.#pending.find((trial) => this.#edgeLeadMs(trial) !== undefined);
    if (!atEdge) return this.#pending[0];
    const spareMs = 60_000 - ((Date.now() + this.#edgeLeadMs(atEdge)! + marginMs) % 60_000);
    const fits = (trial: Trial): boolean =>
      this.#edgeLeadMs(trial) === undefined && this.#expectedMs(trial) <= spareMs;
    return this.#pending.find(fits) ?? atEdge;
  }

  #edgeLeadMs({ measure, contender }: Trial): number | undefined {
    return measure.edgeLeadMs?.(this.#arena, contender);
  }

  #expectedMs({ measure, contender }: Trial): number {
    return this.#tookMs.get(`${measure.name} ${contender}`) ?? measure.expectedMs(this.#arena, contender);
  }
}
