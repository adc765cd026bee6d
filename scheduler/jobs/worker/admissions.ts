import type { Session } from "../../../db/database.ts";
import type { ClaimedJob } from "../../../db/queries/jobs/claim.ts";
import { parkType, saveGates, wakeParked } from "../../../db/queries/jobs/gates.ts";
import { storeOutcomes, type Outcome } from "../../../db/queries/jobs/outcomes.ts";
import { openGates, viewOf, type GateVisit, type OpenGates, type Pass } from "./open-gates.ts";

export interface Applicant {
  job: ClaimedJob;
  visits: GateVisit[];
}

interface Decision {
  job: ClaimedJob;
  /** Null where the job is turned away. */
  passes: Pass[] | null;
  refusal?: Outcome;
  /** The gates that were open to it, whether or not another was closed. */
  openKeys: string[];
  /** The key of a gate at which the type's other jobs would wait as well. */
  parksTypeAt?: string;
}

/** Changes the gates in memory, so that the next applicant finds them as this one leaves them. */
function decide(gates: OpenGates, { job, visits }: Applicant, recheckMs: number): Decision {
  const answers = visits.map((visit) => ({ ...visit, ...visit.policy.gate.admit(viewOf(gates, visit.key)) }));
  const open = answers.filter((answer) => answer.open);
  const closed = answers.filter((answer) => !answer.open);
  const barrier = closed.find(({ policy }) => policy.mode === "skip") ?? closed[0];
  const { id, claim } = job;
  const decision: Decision = { job, passes: null, openKeys: open.map(({ key }) => key) };

  if (!barrier) {
    decision.passes = open.map(({ key, policy, state, takesSlot }) => {
      const gate = gates.get(key)!;
      gate.state = state;
      if (takesSlot) gate.holders.push({ id, claim });
      return { key, policy, tookSlot: takesSlot, admittedAt: gate.now };
    });
  } else if (barrier.policy.mode === "skip") {
    decision.refusal = {
      id,
      claim,
      state: "Deleted",
      deletedReason: `Skipped: the ${barrier.key} was at its limit`,
    };
  } else {
    const gate = gates.get(barrier.key)!;
    gate.checkAt = new Date(
      Math.min(barrier.opensAt ?? gate.now + recheckMs, gate.checkAt?.getTime() ?? Infinity),
    );
    decision.refusal = { id, claim, state: "Enqueued", waitingFor: barrier.key };
    if (barrier.policy.isShared && visits.every(({ policy }) => policy.mode === "wait")) {
      decision.parksTypeAt = barrier.key;
    }
  }
  return decision;
}

async function turnAway(session: Session, decisions: Decision[]): Promise<void> {
  const refusals = decisions.flatMap(({ refusal }) => refusal ?? []);
  if (refusals.length > 0) await storeOutcomes(session, refusals);
  const parkedTypes = new Set<string>();
  for (const { job, parksTypeAt } of decisions) {
    const typeInQueue = JSON.stringify([job.job, job.queue]);
    if (!parksTypeAt || parkedTypes.has(typeInQueue)) continue;
    parkedTypes.add(typeInQueue);
    await parkType(session, job.job, job.queue, parksTypeAt);
  }
}

export interface GateBusiness {
  /** Passes whose handlers have begun. */
  started: Pass[];
  applicants: Applicant[];
}

/** Gives each applicant's passes, or null where it was turned away, and whether a parked job was woken. */
export async function decideAdmissions(
  session: Session,
  { started, applicants }: GateBusiness,
  recheckMs: number,
): Promise<{ passes: (Pass[] | null)[]; woke: boolean }> {
  const gates = await openGates(session, [...started, ...applicants.flatMap(({ visits }) => visits)]);
  for (const { key, policy, admittedAt } of started) {
    gates.get(key)!.state = policy.gate.started!(viewOf(gates, key), admittedAt);
  }
  const decisions = applicants.map((applicant) => decide(gates, applicant, recheckMs));
  await turnAway(session, decisions);
  await saveGates(session, [...gates.values()]);

  // The next in line either gets through too, or is parked again and sets the gate's next check.
  const stillOpen = decisions.flatMap(({ openKeys }) => openKeys).filter((key) => !gates.get(key)!.checkAt);
  return { passes: decisions.map(({ passes }) => passes), woke: await wakeParked(session, stillOpen) };
}
