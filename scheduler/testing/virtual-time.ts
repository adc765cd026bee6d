import { setImmediate, setTimeout } from "node:timers/promises";
import { durationSchema, type Duration } from "../duration.ts";
import type { Node } from "../node.ts";
import { parse } from "../parse.ts";
import { VirtualClock } from "./virtual-clock.ts";

/** Moves the clock of real nodes, and lets them come to rest at each stop. */
export class VirtualTime {
  readonly clock: VirtualClock;
  readonly nodes = new Set<Node>();
  /** Whether loops also poll at every stop, and not only at the end of an advance. Slower, but alerts need it. */
  pollsAtStops = false;
  readonly #patienceMs: number;
  /** Handlers and callbacks that outlasted the patience. They are not waited for again. */
  readonly #longRunning = new WeakSet<object>();
  #sleepers = 0;

  constructor(now: Date, patienceMs: number) {
    this.clock = new VirtualClock(now);
    this.#patienceMs = patienceMs;
  }

  readonly advance = async (duration: Duration): Promise<void> => {
    const end = this.clock.elapsedMs() + parse(durationSchema, duration, "The duration");
    await this.#runUntil(end);
    this.clock.moveTo(end, { polls: true });
    await this.#runUntil(end);
  };

  readonly jump = async (duration: Duration): Promise<void> => {
    const end = this.clock.elapsedMs() + parse(durationSchema, duration, "The duration");
    await this.#comeToRest();
    this.clock.moveTo(end, { polls: false });
    await this.advance(0);
  };

  readonly sleep = (duration: Duration, signal?: AbortSignal): Promise<void> =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const cancel = this.clock.after(parse(durationSchema, duration, "The duration"), () => end(resolve));
      const onAbort = (): void => end(() => reject(signal!.reason));
      const end = (settle: () => void): void => {
        this.#sleepers--;
        cancel();
        signal?.removeEventListener("abort", onAbort);
        settle();
      };
      this.#sleepers++;
      signal?.addEventListener("abort", onAbort);
    });

  async #runUntil(end: number): Promise<void> {
    await this.#comeToRest();
    for (let stop = this.clock.nextStop(); stop <= end; stop = this.clock.nextStop()) {
      this.clock.moveTo(stop, { polls: false });
      await this.#comeToRest();
      if (!this.pollsAtStops) continue;
      this.clock.moveTo(stop, { polls: true });
      await this.#comeToRest();
    }
  }

  async #comeToRest(): Promise<void> {
    let waitingSince: number | undefined;
    for (;;) {
      const turns = [...this.nodes].map(({ worker }) => worker.gatekeeper.turn);
      await Promise.all(turns);
      await setImmediate();
      const nodes = [...this.nodes];
      if (nodes.some(({ worker }) => !turns.includes(worker.gatekeeper.turn))) continue;
      const steps = nodes.flatMap(({ loops }) => loops.flatMap(({ stepping }) => stepping ?? []));
      const attempts = nodes.flatMap(({ worker }) => [...worker.slots.running]);
      if (steps.length > 0 || attempts.some(({ isInHandler }) => !isInHandler)) {
        await Promise.all(steps);
        waitingSince = undefined;
        continue;
      }

      const userCode = [...attempts, ...nodes.flatMap(({ worker }) => [...worker.callbacks])];
      const awaited = userCode.filter((work) => !this.#longRunning.has(work));
      if (awaited.length <= this.#sleepers) return;
      waitingSince ??= performance.now();
      if (performance.now() - waitingSince < this.#patienceMs) await setTimeout(1);
      else for (const work of awaited) this.#longRunning.add(work);
    }
  }
}
