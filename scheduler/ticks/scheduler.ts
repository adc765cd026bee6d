import { findNextDue, timeToLaterDue } from "../../db/queries/schedules/due.ts";
import type { Context } from "../runtime/context.ts";
import { Loop } from "../runtime/loop.ts";
import { quoted } from "../words.ts";
import { longPassMs, makePass, type EndPauses, type Unresolvable } from "./pass.ts";
import { resolve } from "./timing-in-force.ts";

/** Nothing at first, as the pass may only have come a moment early; then doubling, up to a second. */
function backoffMs(blockedPasses: number): number {
  return blockedPasses === 1 ? 0 : Math.min(2 ** blockedPasses, 1000);
}

/** Makes a pass whenever something is due, and sleeps in between. Every node runs one; none leads. */
export class Scheduler {
  readonly loop: Loop;
  readonly #context: Context;
  readonly #endPauses: EndPauses;
  /** They stay due, for nodes that can resolve them, so they must not keep this one awake. */
  #unresolvableIds: string[] = [];
  #blockedPasses = 0;
  /** A commit whose reply was lost may have made jobs, or may still be making them, and no worker has been told. */
  #mayOweWake = false;
  /** The tick that was first in line when passes began to settle nothing, and when that was. */
  #blockage: { cursorMs: number; sinceMs: number } | undefined;
  #behindAtMs = -Infinity;

  constructor(context: Context, endPauses: EndPauses) {
    this.#context = context;
    this.#endPauses = endPauses;
    this.loop = new Loop(context, {
      name: "scheduler",
      step: () => this.#step(),
      pollMs: context.signals.pollMs,
    });
    context.signals.on("schedules", this.loop.wake);
  }

  /** For how long passes have settled nothing, although the same tick was due throughout. */
  get blockedMs(): number {
    return this.#blockage ? this.#context.clock.elapsedMs() - this.#blockage.sinceMs : 0;
  }

  /** Whether it is working through a backlog of ticks. A pass that hangs or has failed is not. */
  get isBehind(): boolean {
    return this.#context.clock.elapsedMs() - this.#behindAtMs < longPassMs;
  }

  async #step(): Promise<number | null> {
    const { database, clock, signals } = this.#context;
    const beganMs = clock.elapsedMs();
    const { settled, unresolvable } = await makePass(this.#context, this.#endPauses, () => {
      this.loop.noteProgress();
      if (clock.elapsedMs() - beganMs > 2 * longPassMs) this.#behindAtMs = clock.elapsedMs();
      return this.loop.isOn;
    }).catch((error: unknown) => {
      this.#mayOweWake = true;
      throw error;
    });
    this.#behindAtMs = -Infinity;
    this.#noteUnresolvable([...unresolvable.values()]);

    const next = await findNextDue(database, this.#unresolvableIds);
    // The first use of a cron and a zone takes milliseconds, which are better spent before the tick.
    if (next) resolve(next).timing?.next(next.cursor.getTime());
    const waitMs = next?.waitMs ?? null;
    // Due schedules that could not be settled are locked by someone, perhaps for long.
    const isBlocked = settled === 0 && waitMs !== null && waitMs <= 0;
    this.#blockedPasses = isBlocked ? this.#blockedPasses + 1 : 0;
    if (this.#mayOweWake) for (const topic of ["jobs", "follow-ups"] as const) signals.send(topic);
    this.#mayOweWake &&= waitMs !== null && waitMs <= 0;
    const cursorMs = next?.cursor.getTime();
    if (!isBlocked || cursorMs === undefined) this.#blockage = undefined;
    else if (cursorMs !== this.#blockage?.cursorMs) this.#blockage = { cursorMs, sinceMs: clock.elapsedMs() };
    if (!isBlocked) return waitMs;
    const pauseMs = backoffMs(this.#blockedPasses);
    // The other schedules' ticks must not wait for the end of a long pause.
    return pauseMs < 16 ? pauseMs : Math.min(pauseMs, (await timeToLaterDue(database)) ?? Infinity);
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
