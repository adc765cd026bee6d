import type { Context } from "../runtime/context.ts";
import { inputToText, parseInput } from "./input.ts";
import type { JobType } from "./job-type.ts";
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
export function typeOf({ types }: TypeLookup, name: string, given: unknown): JobType | undefined {
  return isJobType(given) ? given : types.get(name)?.definition;
}

export async function checkPayload(
  lookup: TypeLookup,
  request: { job: string; queue?: string; input?: unknown },
  given: unknown,
): Promise<Payload> {
  const type = typeOf(lookup, request.job, given);
  const input = inputToText(request.input);
  if (type?.input) await parseInput(type, input);
  return {
    job: request.job,
    queue: request.queue ?? type?.queue?.trim() ?? defaultQueue(lookup.settings),
    input,
  };
}
