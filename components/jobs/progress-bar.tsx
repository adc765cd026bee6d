import type { ReactNode } from "react";
import type { Job } from "@/scheduler/jobs/shapes";

type Props = Pick<Job, "id" | "state"> & { progress: NonNullable<Job["progress"]> };

export function ProgressBar({ id, state, progress: { fraction, message } }: Props): ReactNode {
  const percent = Math.floor(fraction * 100);
  return (
    <div className="flex min-w-0 items-center gap-2 text-muted">
      <div
        role="progressbar"
        aria-label={`Job ${id}`}
        aria-valuenow={percent}
        data-tone={state === "Processing" ? "active" : "neutral"}
        className="h-1.5 min-w-16 basis-1/3 overflow-hidden rounded-full bg-tone-soft"
      >
        <div style={{ width: `${percent}%` }} className="h-full bg-tone-solid transition-[width]" />
      </div>
      <span className="text-ink tabular-nums">{percent}%</span>
      <span className="flex-1 truncate" title={message ?? undefined}>
        {message}
      </span>
    </div>
  );
}
