import type { JobContext } from "../scheduler/jobs/job-type.ts";

/** What a worker hands to `run`, with the log kept in `lines`. */
export function jobContext(overrides: Partial<JobContext> = {}): JobContext & { lines: string[] } {
  const lines: string[] = [];
  const writer = (level: string) => (line: unknown) => void lines.push(`${level} ${String(line)}`);
  return {
    input: undefined,
    jobId: "7",
    attempt: 1,
    scheduleName: "nightly",
    scheduledFor: new Date("2026-03-08T07:00Z"),
    signal: new AbortController().signal,
    log: { debug: writer("debug"), info: writer("info"), warn: writer("warn"), error: writer("error") },
    lines,
    ...overrides,
  };
}
