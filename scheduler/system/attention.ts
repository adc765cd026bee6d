import type { Session } from "../../db/database.ts";
import { listPausedQueues } from "../../db/queries/jobs/queues.ts";
import { listTimings } from "../../db/queries/schedules/list.ts";
import type { Route, Troubles } from "../../db/queries/schedules/status.ts";
import type { Timing } from "../../db/queries/schedules/stored.ts";
import { readSchedules } from "../../db/queries/schedules/write.ts";
import { listNodes, type StoredNode } from "../../db/queries/system/nodes.ts";
import { listRoutes, listWithTiming, type RouteUse } from "../../db/queries/system/troubles.ts";
import type { DeclarationProblem } from "../../db/vocabulary.ts";
import { describeProblem } from "../declarations/check.ts";
import { resolve } from "../schedules/timing.ts";
import { counted, quoted } from "../words.ts";
import type { AttentionItem } from "./shapes.ts";

const mostOfAKind = 100;

export async function liveNodes(session: Session): Promise<StoredNode[]> {
  return (await listNodes(session)).filter(({ alive }) => alive);
}

async function unresolvableTimings(session: Session): Promise<Timing[]> {
  return (await listTimings(session, {})).filter((timing) => resolve(timing).error);
}

/** The newest node of each app speaks for it. */
function declarationProblems(newestFirst: StoredNode[]): DeclarationProblem[] {
  const newestByApp = new Map(newestFirst.toReversed().map((node) => [node.app, node]));
  return [...newestByApp.values()].flatMap((node) => node.declarationProblems);
}

export function isServedBy(nodes: StoredNode[]): (route: Route) => boolean {
  const workers = nodes.map(({ jobTypes, queues }) => ({ types: new Set(jobTypes), queues }));
  return ({ job, queue }) =>
    workers.some(({ types, queues }) => types.has(job) && (queues?.includes(queue) ?? true));
}

/** With no node at all, only jobs that are already waiting are worth a mention. */
async function unservedRoutes(session: Session, nodes: StoredNode[]): Promise<RouteUse[]> {
  const isServed = isServedBy(nodes);
  return (await listRoutes(session)).filter(
    (route) => (nodes.length > 0 || route.waitingJobs > 0) && !isServed(route),
  );
}

export async function unresolvableSchedules(session: Session): Promise<{ name: string; message: string }[]> {
  const schedules = await listWithTiming(session, await unresolvableTimings(session));
  return schedules.map((schedule) => ({
    name: schedule.name,
    message: resolve(schedule).error?.message ?? "",
  }));
}

export async function findTroubles(session: Session): Promise<Troubles> {
  const nodes = await liveNodes(session);
  return {
    unresolvable: await unresolvableTimings(session),
    badlyDeclared: declarationProblems(nodes).flatMap(({ name }) => name ?? []),
    unserved: await unservedRoutes(session, nodes),
  };
}

export function describeUnserved({ job, queue, waitingJobs }: RouteUse): string {
  const waiting = waitingJobs > 0 ? ` ${counted(waitingJobs, "job is", "jobs are")} waiting.` : "";
  return `No node runs the job type ${quoted(job)} on the queue ${quoted(queue)}.${waiting}`;
}

function item(kind: AttentionItem["kind"], message: string, about: Partial<AttentionItem>): AttentionItem {
  return { kind, message, scheduleName: null, job: null, queue: null, ...about };
}

export async function listAttention(session: Session): Promise<AttentionItem[]> {
  const nodes = await liveNodes(session);
  const problems = declarationProblems(nodes).slice(0, mostOfAKind);
  const stored = new Set(
    (
      await readSchedules(
        session,
        problems.flatMap(({ name }) => name ?? []),
      )
    ).map(({ name }) => name),
  );
  return [
    (await unresolvableSchedules(session)).map(({ name, message }) =>
      item("unresolvable", `${quoted(name)} cannot fire. ${message}`, { scheduleName: name }),
    ),
    problems.map((problem) =>
      item("bad_declaration", describeProblem(problem), {
        scheduleName: stored.has(problem.name ?? "") ? problem.name : null,
      }),
    ),
    (await unservedRoutes(session, nodes)).map((route) =>
      item("unrunnable", describeUnserved(route), {
        job: route.job,
        queue: route.queue,
        scheduleName: route.schedules === 1 ? route.scheduleName : null,
      }),
    ),
    (await listPausedQueues(session)).map(({ name, pausedBy }) =>
      item("paused_queue", `The queue ${quoted(name)} was paused by ${pausedBy}.`, { queue: name }),
    ),
  ].flatMap((items) => items.slice(0, mostOfAKind));
}
