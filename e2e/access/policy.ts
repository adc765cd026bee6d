// Who may do what, written apart from the code that enforces it. A write that is not listed here fails the test.
import type { Role } from "../../db/vocabulary.ts";

export type Needs = Role | "nothing";

/** Any other read needs a viewer. */
export const requests: Record<string, Needs> = {
  "GET /api/health": "nothing",
  "GET /icon.svg": "nothing",
  "GET /sign-in": "nothing",
  "POST /api/session": "nothing",
  "DELETE /api/session": "nothing",

  "POST /api/dashboard/receipt": "viewer",
  "POST /api/preview": "viewer",
  "POST /api/[...unknown]": "viewer",
  "PUT /api/[...unknown]": "viewer",
  "PATCH /api/[...unknown]": "viewer",
  "DELETE /api/[...unknown]": "viewer",

  "POST /api/recurring/[id]/trigger": "operator",
  "POST /api/recurring/[id]/disable": "operator",
  "POST /api/recurring/[id]/enable": "operator",
  "POST /api/recurring/[id]/replay": "operator",
  "POST /api/recurring/[id]/backfill": "operator",
  "POST /api/backfills/[backfillId]/cancel": "operator",
  "GET /api/dashboard/backfillPlan": "operator",
  "POST /api/replay-missed": "operator",
  "POST /api/queues/[id]/pause": "operator",
  "POST /api/queues/[id]/resume": "operator",
  "POST /api/jobs/cancel": "operator",
  "POST /api/jobs/retry": "operator",
  "POST /api/jobs/[jobId]/cancel": "operator",
  "POST /api/jobs/[jobId]/retry": "operator",

  "GET /access": "admin",
  "GET /recurring/new": "admin",
  "GET /recurring/[id]/edit": "admin",
  "GET /api/dashboard/access": "admin",
  "GET /api/dashboard/editor": "admin",
  "PUT /api/recurring/[id]": "admin",
  "DELETE /api/recurring/[id]": "admin",
  "PUT /api/recurring/[id]/override": "admin",
  "DELETE /api/recurring/[id]/override": "admin",
  "PUT /api/calendars/[id]": "admin",
  "DELETE /api/calendars/[id]": "admin",
  "POST /api/remove-schedules": "admin",
  "POST /api/jobs": "admin",
};

export const actions: Record<string, Needs> = {
  changeOwnPassword: "viewer",

  selectSchedules: "operator",
  selectJobs: "operator",
  triggerSchedule: "operator",
  triggerSchedules: "operator",
  disableSchedule: "operator",
  disableSchedules: "operator",
  enableSchedule: "operator",
  enableSchedules: "operator",
  replayTick: "operator",
  replayMissedTicks: "operator",
  beginBackfill: "operator",
  cancelBackfill: "operator",
  pauseQueue: "operator",
  resumeQueue: "operator",
  cancelJob: "operator",
  cancelJobs: "operator",
  retryJob: "operator",
  retryJobs: "operator",

  saveSchedule: "admin",
  revertOverride: "admin",
  deleteSchedule: "admin",
  saveCalendar: "admin",
  deleteCalendar: "admin",
  addUser: "admin",
  setUserRole: "admin",
  setUserPassword: "admin",
  removeUser: "admin",
  createToken: "admin",
  revokeToken: "admin",
};
