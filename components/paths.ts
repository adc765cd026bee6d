// Every link in the dashboard is made here. The linter refuses a page's path anywhere else.
import { createSerializer, type inferParserType, type ParserMap } from "nuqs/server";
import { auditParams } from "@/components/audit/search-params";
import { calendarsParams } from "@/components/calendars/search-params";
import { jobsParams } from "@/components/jobs/list/search-params";
import { schedulesParams } from "@/components/schedules/list/search-params";
import { systemParams } from "@/components/system/search-params";
import { timelineParams } from "@/components/timeline/search-params";
import { pageOfSchedule, pages } from "@/scheduler/pages";

/** Takes only the search parameters that the page reads, and writes them as it reads them. */
function searchable<Params extends ParserMap>(
  path: string,
  params: Params,
): (search?: Partial<inferParserType<Params>>) => string {
  const serialize = createSerializer(params);
  return (search = {}) => serialize(path, search);
}

export const paths = {
  schedules: searchable(pages.schedules, schedulesParams),
  newSchedule: () => pages.newSchedule,
  schedule: (name: string) => pageOfSchedule(name),
  editSchedule: (name: string) => pageOfSchedule(name, "editSchedule"),
  timeline: searchable(pages.timeline, timelineParams),
  calendars: searchable(pages.calendars, calendarsParams),
  jobs: searchable(pages.jobs, jobsParams),
  job: (id: string) => pages.job.replace("[id]", encodeURIComponent(id)),
  queues: () => pages.queues,
  system: searchable(pages.system, systemParams),
  audit: searchable(pages.audit, auditParams),
  access: () => pages.access,
  signIn: () => pages.signIn,
} satisfies Record<keyof typeof pages, (argument: never) => string>;
