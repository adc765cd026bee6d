import type { Tickbook } from "../../scheduler/api.ts";
import { authorise } from "../auth/authorise.ts";
import { jobsView, jobView, logView } from "./jobs.ts";
import { editorView, recurringView, scheduleView } from "./schedules.ts";
import { auditView, queuesView, systemView } from "./system.ts";
import { timelineView } from "./timeline.ts";
import type { Json, View } from "./view.ts";

const views = {
  recurring: recurringView,
  schedule: scheduleView,
  editor: editorView,
  timeline: timelineView,
  jobs: jobsView,
  job: jobView,
  log: logView,
  queues: queuesView,
  system: systemView,
  audit: auditView,
};

export type { Json };
export type ViewName = keyof typeof views;
export type ViewQuery<Name extends ViewName> = Parameters<(typeof views)[Name]["load"]>[1];
export type ViewData<Name extends ViewName> = Json<Awaited<ReturnType<(typeof views)[Name]["load"]>>>;

export interface Snapshot<Name extends ViewName> {
  view: Name;
  query: ViewQuery<Name>;
  data: ViewData<Name>;
  /** The server's time, in epoch milliseconds. */
  takenAt: number;
}

export function isViewName(name: string): name is ViewName {
  return Object.hasOwn(views, name);
}

export async function snapshotJson(tickbook: Tickbook, view: ViewName, query: unknown): Promise<string> {
  const data = await (views[view] as View<unknown, unknown>).load(tickbook, query);
  return JSON.stringify({ view, query, data, takenAt: Date.now() });
}

/** For a page: authorises, and gives exactly what the browser's later requests will get. */
export async function loadView<Name extends ViewName>(
  view: Name,
  query: ViewQuery<Name>,
): Promise<Snapshot<Name>> {
  const { tickbook } = await authorise("viewer");
  return JSON.parse(await snapshotJson(tickbook, view, query)) as Snapshot<Name>;
}
