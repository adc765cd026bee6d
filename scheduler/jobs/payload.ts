import type { Context } from "../runtime/context.ts";
import { inputToText, parseInput } from "./input.ts";
import { defaultQueue, isJobType } from "./registry.ts";

export type TypeLookup = Pick<Context, "types" | "settings">;

/** What a schedule or a direct request puts into a job. */
export interface Payload {
  job: string;
  queue: string;
  input: string | null;
}

export function nameOfJob(job: unknown): unknown {
  return isJobType(job) ? job.name : job;
}

/** `given` is the job as the caller passed it, which may be a type that this process does not run. */
export async function checkPayload(
  { types, settings }: TypeLookup,
  request: { job: string; queue?: string; input?: unknown },
  given: unknown,
): Promise<Payload> {
  const type = isJobType(given) ? given : types.get(request.job)?.definition;
  const input = inputToText(request.input);
  if (type?.input) await parseInput(type, input);
  return { job: request.job, queue: request.queue ?? type?.queue?.trim() ?? defaultQueue(settings), input };
}
