import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import { jobQuerySchema, logQuerySchema } from "../../scheduler/jobs/requests.ts";
import { jobTypeNames, policiesOf } from "./job-types.ts";
import { defineView, together } from "./view.ts";

export const jobsView = defineView(jobQuerySchema, async (tickbook, query) => {
  const { page, pageSize, state, ...filter } = query;
  const { list, counts, queues, nodes } = await together({
    list: tickbook.jobs.list(query),
    counts: tickbook.jobs.counts(filter),
    queues: tickbook.queues.list(),
    nodes: tickbook.system.nodes(),
  });
  const items = list.items.map(({ input, result, error, ...job }) => ({
    ...job,
    errorMessage: error?.message.slice(0, 300) ?? null,
  }));
  return {
    jobs: { ...list, items },
    counts,
    queues: queues.map((queue) => queue.name),
    jobTypes: jobTypeNames(tickbook, nodes),
  };
});

export const jobView = defineView(z.strictObject({ id: z.string() }), async (tickbook, { id }) => {
  const job = await tickbook.jobs.get(id);
  if (!job) return null;
  const { schedule, queues, ...parts } = await together({
    attempts: tickbook.jobs.attempts(id),
    schedule: job.scheduleName === null ? null : tickbook.schedules.get(job.scheduleName),
    queues: job.state === "Enqueued" ? tickbook.queues.list() : [],
    audit: tickbook.audit.list({ target: id, targetType: "job", pageSize: 8 }),
  });
  return {
    ...parts,
    job,
    schedule: schedule && { name: schedule.name, timeZone: schedule.timeZone },
    policies: policiesOf(tickbook, job.job),
    queuePaused: queues.some((queue) => queue.name === job.queue && queue.paused),
  };
});

export const logView = defineView(
  logQuerySchema.extend({ id: z.string() }),
  async (tickbook, { id, ...query }) => {
    const lines = await tickbook.jobs.logs(id, query);
    // Commands colour their output for a terminal.
    return lines.map((line) => ({ ...line, message: stripVTControlCharacters(line.message) }));
  },
);
