import type { NodeCondition } from "../db/queries/system/nodes.ts";
import { createAlertLoops } from "./incidents/alerts/loops.ts";
import { checkDeclarations, declaredTypes, nameOfEntry } from "./declarations/check.ts";
import type { Declarations } from "./declarations/entries.ts";
import { TickbookError } from "./errors.ts";
import { Worker } from "./jobs/worker/worker.ts";
import { Cleanup } from "./maintenance/cleanup.ts";
import { waitAtMost } from "./runtime/clock.ts";
import type { Context } from "./runtime/context.ts";
import type { Loop } from "./runtime/loop.ts";
import { endPauses } from "./schedules/enabling.ts";
import { FollowUps } from "./schedules/follow-ups.ts";
import { Scheduler } from "./ticks/scheduler.ts";
import { checkHealth, judgeLoops, stuckForMs } from "./system/health.ts";
import { Heartbeat } from "./system/heartbeat.ts";
import type { Health } from "./system/shapes.ts";

/** For last words to a database that may be away. */
const farewellWaitMs = 3000;
/** Under a load that never lets up, cleanup must still get its turn. */
const longestGiveWayMs = 250;

/** The running half of a Tickbook: its loops, started and stopped in order. */
export class Node {
  readonly loops: Loop[];
  readonly worker: Worker;
  readonly #context: Context;
  readonly #scheduler: Scheduler;
  readonly #heartbeat: Heartbeat;
  /** Those without which ticks are not settled or jobs do not run. */
  readonly #vitalLoops: Loop[];
  #declarations: Declarations;
  #starting: Promise<void> | undefined;
  #stopping: Promise<void> | undefined;

  constructor(context: Context, declarations: Declarations) {
    this.#context = context;
    this.#declarations = declarations;
    const followUps = new FollowUps(context);
    this.worker = new Worker(context, () => followUps.onJobsEnded());
    this.#scheduler = new Scheduler(context, endPauses);
    this.#heartbeat = new Heartbeat(
      context,
      () => this.worker.rescue(),
      () => this.#judge(),
    );
    const urgent = [this.#scheduler.loop, followUps.loop, ...this.worker.loops];
    const cleanup = new Cleanup(context, () =>
      waitAtMost(longestGiveWayMs, Promise.all(urgent.map((loop) => loop.stepping))),
    );
    const alerts = createAlertLoops(context, () => this.#isWorking());
    this.#vitalLoops = [this.#heartbeat.loop, ...urgent];
    this.loops = [context.signals.loop, ...this.#vitalLoops, cleanup.loop, ...alerts];
  }

  /** Undefined until the node is started. */
  get condition(): NodeCondition | undefined {
    return this.#starting && this.#judge();
  }

  health(): Promise<Health> {
    return checkHealth(this.#context.database, () => this.condition);
  }

  async start(): Promise<void> {
    if (this.#stopping) {
      throw new TickbookError("unavailable", "This Tickbook has been stopped. Create a new one.");
    }
    this.#starting ??= this.#start().catch((error: unknown) => {
      this.#starting = undefined;
      throw error;
    });
    await this.#starting;
  }

  async declare(declarations: Declarations): Promise<void> {
    const { settings } = this.#context;
    await this.#starting;
    const checked = await checkDeclarations(declarations, settings);
    this.#declarations = declarations;
    this.#context.types = declaredTypes(declarations, settings);
    if (!this.#starting || this.#stopping) return;
    this.worker.onTypesChanged();
    await this.#heartbeat.declare(checked);
  }

  /** Changes no schedule: it only makes an incident, until the next `declare`. */
  async reportUnreadFile(place: string, message: string): Promise<void> {
    await this.#starting;
    if (!this.#starting || this.#stopping) return;
    const unreadNames = (this.#declarations.placedSchedules ?? []).flatMap(
      (entry) => nameOfEntry(entry) ?? [],
    );
    await this.#heartbeat.reportUnreadFile({ place, name: null, message, unreadNames });
  }

  stop(): Promise<void> {
    return (this.#stopping ??= this.#stop());
  }

  #judge(): NodeCondition {
    if (this.#stopping) return { healthy: false, problems: ["The node is stopping."] };
    const others = this.loops.filter((loop) => !this.#vitalLoops.includes(loop));
    const isBlocked = this.#scheduler.blockedMs >= stuckForMs;
    const locks = isBlocked ? ["Another session of the database has locked the schedules that are due."] : [];
    return judgeLoops(this.#vitalLoops, others, locks);
  }

  /** For an all-clear, which must not go out even in the first moments of a failure. */
  async #isWorking(): Promise<boolean> {
    await this.#scheduler.loop.stepping;
    return (await this.health()).ok && !this.#vitalLoops.some((loop) => loop.failure);
  }

  async #start(): Promise<void> {
    await this.#heartbeat.join(await checkDeclarations(this.#declarations, this.#context.settings));
    for (const loop of this.loops) loop.start();
  }

  async #stop(): Promise<void> {
    const { database, signals } = this.#context;
    await this.#starting?.catch(() => {});
    if (this.#starting) {
      // Leaving first lets a successor's declarations hold while this node drains.
      const left = this.#scheduler.loop
        .stop()
        .then(() => this.#heartbeat.leave())
        .catch(() => {});
      await this.worker.drain();
      await waitAtMost(
        farewellWaitMs,
        Promise.all([left, this.worker.gatekeeper.turn, ...this.loops.map((loop) => loop.stop())]),
      );
    }
    await waitAtMost(farewellWaitMs, signals.flush());
    await database.close();
  }
}
