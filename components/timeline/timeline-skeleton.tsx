import type { ReactNode } from "react";

export function TimelineSkeleton(): ReactNode {
  return (
    <div role="status" aria-label="Loading the timeline" className="flex animate-pulse flex-col gap-4">
      <div className="h-8 w-28 rounded-md bg-line" />
      <div className="h-8 w-full rounded-md bg-line sm:w-lg" />
      <div className="card divide-y">
        <div className="h-31" />
        {Array.from({ length: 8 }, (_, lane) => (
          <div key={lane} className="flex h-13 items-center gap-24 px-4 *:h-3 *:rounded-sm *:bg-sunken">
            <div className="w-40" />
            <div className="flex-1" />
          </div>
        ))}
      </div>
    </div>
  );
}
