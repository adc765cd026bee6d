import type { ReactNode } from "react";
import { Plot } from "@/components/plot/plot";
import { formatDuration, msOf } from "@/components/time/format";
import { Wall } from "@/components/time/time";
import { counted } from "@/components/ui/words";
import type { ViewData } from "@/server/views/index";
import type { Rule, Scale } from "./scale";
import { Track } from "./track";

interface LoadProps {
  timeline: ViewData<"timeline">;
  scale: Scale;
  rules: Rule[];
  timeZone: string;
}

/** The ticks of all that match the filter, not only of the lanes on this page. */
export function Load({ timeline: { load, bucketMs }, scale, rules, timeZone }: LoadProps): ReactNode {
  const buckets = load.filter((bucket) => bucket.ticks > 0);
  const most = Math.max(...buckets.map((bucket) => bucket.ticks));
  const peak = buckets
    .filter((bucket) => msOf(bucket.start) > scale.now)
    .toSorted((a, b) => b.ticks - a.ticks)
    .at(0);

  const heading = (
    <>
      <h2 className="font-semibold">Load</h2>
      <p className="text-xs/5 text-muted">{`Ticks per ${formatDuration(bucketMs)}, of all that match`}</p>
      {peak && (
        <p className="text-xs/5 text-muted">
          Next peak: <span className="font-medium text-ink">{counted(peak.ticks, "tick")}</span>,{" "}
          <Wall at={peak.start} timeZone={timeZone} />
        </p>
      )}
    </>
  );
  return (
    <Track scale={scale} rules={rules} heading={heading}>
      <Plot
        label={buckets.length > 0 ? `Load, at most ${counted(most, "tick")} at a time` : "No load"}
        className="mt-3 h-20"
        bars={buckets.map(({ start, ticks }) => ({
          ...scale.place(start, bucketMs * 0.75),
          height: ticks / most,
          tone: "active",
          fill: msOf(start) < scale.now ? "faint" : "solid",
        }))}
        describe={(index) => (
          <>
            {`${counted(buckets[index]!.ticks, "tick")} in the ${formatDuration(bucketMs)} from `}
            <Wall at={buckets[index]!.start} timeZone={timeZone} />
          </>
        )}
      />
    </Track>
  );
}
