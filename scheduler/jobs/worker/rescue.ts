import { lockLapsedJobs } from "../../../db/queries/jobs/leases.ts";
import { storeOutcomes } from "../../../db/queries/jobs/outcomes.ts";
import { batchSize } from "../../batches.ts";
import type { Context } from "../../runtime/context.ts";
import { beginTask } from "../../runtime/task-history.ts";
import { clauses, counted } from "../../words.ts";
import { reportFailure } from "./on-failed.ts";
import { crashed } from "./verdicts.ts";

/** Enqueues again, or fails, the jobs whose lease has lapsed. `track` takes the `onFailed` calls under way. */
export async function rescueLapsedJobs(
  context: Context,
  heldIds: string[],
  track: (call: Promise<void>) => void,
): Promise<void> {
  const { database, settings, types, signals, logger } = context;
  const recordLine = beginTask(context, "rescue");
  // A node that has the type goes first, because only it can call `onFailed`.
  const query = { types: [...types.keys()], othersAfterMs: settings.lease, heldIds, limit: batchSize };
  let total = 0;
  let failed = 0;

  for (let isFull = true; isFull;) {
    const { rescues, failedIds } = await database.transaction(async (session) => {
      const rescues = (await lockLapsedJobs(session, query)).map((job) => ({ ...job, ...crashed(job) }));
      return { rescues, failedIds: await storeOutcomes(session, rescues) };
    });
    for (const job of rescues.filter(({ id }) => failedIds.has(id))) {
      track(reportFailure(context, types.get(job.job)?.definition, job, job.error!));
    }
    total += rescues.length;
    failed += failedIds.size;
    isFull = rescues.length === batchSize;
  }
  if (total === 0) return;

  signals.send("jobs");
  const message = clauses([
    `rescued ${counted(total - failed, "job")} with a lapsed lease`,
    failed > 0 && `failed ${failed}`,
  ]);
  logger.warn({ task: "rescue" }, message);
  await recordLine(message);
}
