import { listRetentions, type Retention } from "../../db/queries/maintenance/retention.ts";
import type { Context } from "../runtime/context.ts";
import type { Settings } from "../runtime/settings.ts";

export function retentionOf({ retention }: Settings): Retention {
  const { jobs, failedJobs, maxJobs, history, finishedSchedules } = retention;
  return {
    jobsMs: jobs,
    failedJobsMs: failedJobs ?? null,
    maxJobs,
    history,
    finishedSchedulesMs: finishedSchedules,
  };
}

type JobRetention = Pick<Retention, "jobsMs" | "failedJobsMs" | "maxJobs">;

function longer(a: JobRetention, b: JobRetention): JobRetention {
  return {
    jobsMs: Math.max(a.jobsMs, b.jobsMs),
    failedJobsMs:
      a.failedJobsMs === null || b.failedJobsMs === null ? null : Math.max(a.failedJobsMs, b.failedJobsMs),
    maxJobs: Math.max(a.maxJobs, b.maxJobs),
  };
}

export interface Retentions {
  of(app: string | null): JobRetention;
  anyExpiresFailedJobs: boolean;
}

export async function readRetentions({ database, settings }: Context): Promise<Retentions> {
  const stored = await listRetentions(database);
  const all: JobRetention[] = stored.length > 0 ? stored : [retentionOf(settings)];
  const longest = all.reduce(longer);
  return {
    of: (app) => stored.find((retention) => retention.app === app && retention.hasNode) ?? longest,
    anyExpiresFailedJobs: all.some(({ failedJobsMs }) => failedJobsMs !== null),
  };
}
