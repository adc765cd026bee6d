import type { Session } from "../../../db/database.ts";
import type { ClaimedJob } from "../../../db/queries/jobs/claim.ts";
import {
  checkGates,
  lockGates,
  parkType,
  saveGates,
  wakeParked,
  type GateUpdate,
} from "../../../db/queries/jobs/gates.ts";
import { storeOutcomes } from "../../../db/queries/jobs/outcomes.ts";
import type { Context } from "../../runtime/context.ts";
import { Loop } from "../../runtime/loop.ts";
import type { GatePolicy } from "../policies/gate-policies.ts";
import type { GateView } from "../policies/gate.ts";

export interface GateVisit {
  policy: GatePolicy;
  key: string;
}

/** A job's leave to pass one gate. */
export interface Pass extends GateVisit {
  admittedAt: number;
  tookSlot: boolean;
}

/** Locked gates by key, to be changed in memory and then saved. */
export type OpenGates = Map<string, GateUpdate & { now: number }>;

export async function openGates(session: Session, visits: GateVisit[]): Promise<OpenGates> {
  const stored = await lockGates(
    session,
    visits.map(({ key }) => key),
  );
  const gates: OpenGates = new Map(
    stored.map((gate) => [gate.key, { ...gate, now: gate.now.getTime(), keepUntil: gate.now }]),
  );
  for (const { key, policy } of visits) {
    const gate = gates.get(key)!;
    gate.keepUntil = new Date(gate.now + policy.gate.memoryMs);
  }
  return gates;
}

export function viewOf(gates: OpenGates, key: string): GateView<unknown> {
  const { state, holders, now } = gates.get(key)!;
  return { state, holders: holders.length, now };
}

/**
 * Lets claimed jobs through their gates, or parks them. A parked job costs nothing until it is woken: by a holder
 * that finishes, by the time at which its gate opens, or by the job before it getting through.
 */
export class Gatekeeper {
  readonly loop: Loop;
  readonly #context: Context;
  /** One decision at a time keeps the jobs in their order, and takes one connection. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(context: Context) {
    this.#context = context;
    this.loop = new Loop(context, {
      name: "gatekeeper",
      step: () => this.#checkGates(),
      pollMs: () => this.#recheckMs,
    });
  }

  /** Settles when the decisions asked for so far are made. */
  get turn(): Promise<unknown> {
    return this.#turn;
  }

  /** Gives null where the job was turned away, which is then already stored. */
  async admit(job: ClaimedJob, visits: GateVisit[]): Promise<Pass[] | null> {
    const { passes, woke } = await this.#inTurn((session) => this.#decide(session, job, visits));
    if (woke) this.#context.signals.send("jobs");
    if (!passes) this.loop.wake();
    return passes;
  }

  confirmStart(allPasses: Pass[]): void {
    const passes = allPasses.filter(({ policy }) => policy.gate.started);
    if (passes.length === 0) return;
    const confirming = this.#inTurn(async (session) => {
      const gates = await openGates(session, passes);
      for (const { key, policy, admittedAt } of passes) {
        gates.get(key)!.state = policy.gate.started!(viewOf(gates, key), admittedAt);
      }
      await saveGates(session, [...gates.values()]);
    });
    // The time of the admission stands in.
    confirming.catch(() => {});
  }

  /** A holder that crashes wakes nobody, so a closed gate is looked at again in any case. */
  get #recheckMs(): number {
    const { pollInterval, lease } = this.#context.settings;
    return Math.min(pollInterval, lease);
  }

  #inTurn<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    const result = this.#turn.then(() => this.#context.database.transaction(work));
    this.#turn = result.catch(() => {});
    return result;
  }

  async #decide(
    session: Session,
    job: ClaimedJob,
    visits: GateVisit[],
  ): Promise<{ passes: Pass[] | null; woke: boolean }> {
    const gates = await openGates(session, visits);
    const answers = visits.map((visit) => ({
      ...visit,
      ...visit.policy.gate.admit(viewOf(gates, visit.key)),
    }));
    const open = answers.filter((answer) => answer.open);
    const closed = answers.filter((answer) => !answer.open);
    const barrier = closed.find(({ policy }) => policy.mode === "skip") ?? closed[0];
    const { id, claim } = job;

    if (!barrier) {
      for (const { key, state, takesSlot } of open) {
        const gate = gates.get(key)!;
        gate.state = state;
        if (takesSlot) gate.holders.push({ id, claim });
      }
    } else if (barrier.policy.mode === "skip") {
      await storeOutcomes(session, [
        { id, claim, state: "Deleted", deletedReason: `Skipped: the ${barrier.key} was at its limit` },
      ]);
    } else {
      const gate = gates.get(barrier.key)!;
      gate.checkAt = new Date(barrier.opensAt ?? gate.now + this.#recheckMs);
      await storeOutcomes(session, [{ id, claim, state: "Enqueued", waitingFor: barrier.key }]);
      const othersWouldWait = barrier.policy.isShared && visits.every(({ policy }) => policy.mode === "wait");
      if (othersWouldWait) await parkType(session, job.job, job.queue, barrier.key);
    }
    await saveGates(session, [...gates.values()]);

    // The next in line either gets through too, or is parked again and sets the gate's next check.
    const woke = await wakeParked(
      session,
      open.map(({ key }) => key),
    );
    const passes = open.map(({ key, policy, takesSlot }) => ({
      key,
      policy,
      tookSlot: takesSlot,
      admittedAt: gates.get(key)!.now,
    }));
    return { passes: barrier ? null : passes, woke };
  }

  async #checkGates(): Promise<number | null> {
    const { woken, waitMs } = await checkGates(this.#context.database, this.#recheckMs);
    if (woken > 0) this.#context.signals.send("jobs");
    // A gate that is due but was passed over is locked by a decision.
    return waitMs === null ? null : Math.max(waitMs, 10);
  }
}
