import { lookAhead } from "../../db/queries/schedules/due.ts";
import type { Context } from "../runtime/context.ts";
import { Loop } from "../runtime/loop.ts";
import { quoted } from "../words.ts";
import { makePass, type Unresolvable } from "./pass.ts";

const firstBackoffMs = 10;
const longestBackoffMs = 1000;

/** Makes a pass whenever something is due, and sleeps in between. Every node runs one; none leads. */
export class Scheduler {
  readonly loop: Loop;
  readonly #context: Context;
  /** They stay due, for nodes that can resolve them, so they must not keep this one awake. */
  #unresolvableIds: string[] = [];
  #nextRetryMs = 0;
  #backoffMs = 0;
  #lastProgressMs: number;

  constructor(context: Context) {
    this.#context = context;
    this.#lastProgressMs = context.clock.elapsedMs();
    this.loop = new Loop(context, {
      name: "scheduler",
      step: () => this.#step(),
      pollMs: context.signals.pollMs,
    });
    context.signals.on("schedules", () => {
      this.#nextRetryMs = 0;
      this.loop.wake();
    });
  }

  get isStalled(): boolean {
    const { clock, settings } = this.#context;
    const silentMs = clock.elapsedMs() - this.#lastProgressMs;
    return silentMs > Math.max(3 * settings.pollInterval, 10_000);
  }

  /** Waits for the step under way, and tells whether it succeeded. */
  async isWorking(): Promise<boolean> {
    await this.loop.stepping;
    return !this.loop.isFailing && !this.isStalled;
  }

  async #step(): Promise<number | null> {
    const { database, clock, signals } = this.#context;
    const retriesUnresolvable = clock.elapsedMs() >= this.#nextRetryMs;
    if (retriesUnresolvable) this.#nextRetryMs = clock.elapsedMs() + signals.pollMs();
    const { now, waitMs } = await lookAhead(database, retriesUnresolvable ? [] : this.#unresolvableIds);
    if (waitMs === null || waitMs > 0) {
      this.#lastProgressMs = clock.elapsedMs();
      return waitMs;
    }

    const { settled, unresolvable } = await makePass(this.#context, now, () => {
      this.#lastProgressMs = clock.elapsedMs();
      return this.loop.isOn;
    });
    this.#noteUnresolvable(unresolvable);
    // Due schedules that could not be settled are locked by someone, perhaps for long.
    const isBlocked = settled === 0 && !(retriesUnresolvable && unresolvable.length > 0);
    this.#backoffMs = isBlocked ? Math.min(2 * this.#backoffMs || firstBackoffMs, longestBackoffMs) : 0;
    return this.#backoffMs;
  }

  #noteUnresolvable(schedules: Unresolvable[]): void {
    const known = new Set(this.#unresolvableIds);
    for (const { name, message } of schedules.filter(({ id }) => !known.has(id))) {
      this.#context.logger.error(
        { schedule: name },
        `This node cannot fire the schedule ${quoted(name)}: ${message}`,
      );
    }
    this.#unresolvableIds = schedules.map(({ id }) => id);
  }
}
