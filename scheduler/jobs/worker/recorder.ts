import type { Session } from "../../../db/database.ts";
import { saveGates, wakeParked } from "../../../db/queries/jobs/gates.ts";
import { insertLogLines, type NewLogLine } from "../../../db/queries/jobs/logs.ts";
import { storeOutcomes, type Outcome } from "../../../db/queries/jobs/outcomes.ts";
import { batchLength } from "../../batches.ts";
import type { Cancel } from "../../runtime/clock.ts";
import type { Context } from "../../runtime/context.ts";
import { Loop } from "../../runtime/loop.ts";
import type { Attempt } from "./attempt.ts";
import { openGates, viewOf } from "./open-gates.ts";

export interface Ended {
  attempt: Attempt;
  outcome: Outcome;
}

type PendingLine = Omit<NewLogLine, "ageMs"> & { writtenMs: number };

const logDelayMs = 200;

function weigh({ outcome }: Ended): number {
  return (outcome.error?.length ?? 0) + (outcome.result?.length ?? 0);
}

function succeeded({ attemptOutcome }: Outcome): boolean | null {
  return attemptOutcome === "completed" || attemptOutcome === "failed"
    ? attemptOutcome === "completed"
    : null;
}

/** Stores outcomes and lets their gates learn of them, with no moment between for another job to slip through. */
async function storeThroughGates(
  session: Session,
  batch: Ended[],
): Promise<{ failedIds: Set<string>; woke: boolean }> {
  const visits = batch.flatMap(({ attempt, outcome }) =>
    attempt.passes.map((pass) => ({ ...pass, outcome })),
  );
  const gates = await openGates(session, visits);
  const failedIds = await storeOutcomes(
    session,
    batch.map(({ outcome }) => outcome),
  );
  for (const { key, policy, tookSlot, outcome } of visits) {
    if (!policy.gate.finished) continue;
    gates.get(key)!.state = policy.gate.finished(viewOf(gates, key), {
      tookSlot,
      succeeded: succeeded(outcome),
    });
  }
  await saveGates(session, [...gates.values()]);
  return {
    failedIds,
    woke: await wakeParked(
      session,
      visits.flatMap(({ key, tookSlot }) => (tookSlot ? key : [])),
    ),
  };
}

/** Writes log lines and outcomes in batches, and keeps them for as long as the database is away. */
export class Recorder {
  readonly loop: Loop;
  readonly #context: Context;
  readonly #onStored: (batch: Ended[], failedIds: Set<string>) => void;
  readonly #lines: PendingLine[] = [];
  readonly #ended: Ended[] = [];
  #cancelLogTimer: Cancel | undefined;

  constructor(context: Context, onStored: (batch: Ended[], failedIds: Set<string>) => void) {
    this.#context = context;
    this.#onStored = onStored;
    this.loop = new Loop(context, {
      name: "recorder",
      step: () => this.#step(),
      pollMs: () => context.settings.pollInterval,
    });
  }

  get backlog(): number {
    return this.#ended.length;
  }

  addLine(line: Omit<NewLogLine, "ageMs">): void {
    const { clock } = this.#context;
    this.#lines.push({ ...line, writtenMs: clock.elapsedMs() });
    this.#cancelLogTimer ??= clock.after(logDelayMs, this.loop.wake);
  }

  addOutcome(ended: Ended): void {
    if (this.#ended.push(ended) === 1) this.loop.wake();
  }

  async #step(): Promise<number | null> {
    // Jobs that are ending in this turn of the event loop join the batch.
    await new Promise(setImmediate);
    // Chosen before the lines are written, so that no job is final while its log is incomplete.
    const batch = this.#ended.slice(0, batchLength(this.#ended, weigh));
    await this.#storeLines();
    if (batch.length > 0) {
      const failedIds = await this.#storeOutcomes(batch);
      this.#ended.splice(0, batch.length);
      this.#onStored(batch, failedIds);
    }
    return this.#ended.length > 0 ? 0 : null;
  }

  async #storeLines(): Promise<void> {
    const { database, clock } = this.#context;
    this.#cancelLogTimer?.();
    this.#cancelLogTimer = undefined;
    for (let due = this.#lines.length; due > 0;) {
      const lines = this.#lines.slice(
        0,
        batchLength(this.#lines, ({ message }) => message.length),
      );
      const nowMs = clock.elapsedMs();
      await insertLogLines(
        database,
        lines.map((line) => ({ ...line, ageMs: nowMs - line.writtenMs })),
      );
      this.#lines.splice(0, lines.length);
      due -= lines.length;
    }
  }

  async #storeOutcomes(batch: Ended[]): Promise<Set<string>> {
    const { database, signals } = this.#context;
    const { failedIds, woke } = batch.some(({ attempt }) => attempt.passes.length > 0)
      ? await database.transaction((session) => storeThroughGates(session, batch))
      : {
          failedIds: await storeOutcomes(
            database,
            batch.map(({ outcome }) => outcome),
          ),
          woke: false,
        };
    if (woke || batch.some(({ outcome }) => outcome.state === "Enqueued")) signals.send("jobs");
    return failedIds;
  }
}
