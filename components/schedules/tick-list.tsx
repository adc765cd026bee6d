import { Clock } from "lucide-react";
import type { ReactNode } from "react";
import type { Instant } from "@/components/ui/time/format";
import { Relative, TickTime } from "@/components/ui/time/time";

interface TickListProps<Tick> {
  label: string;
  ticks: Tick[];
  timeZone: string;
  /** Stands beside a tick, in place of how far off it is. */
  aside?: (tick: Tick) => ReactNode;
}

export function TickList<Tick extends { at: Instant; clockChange: string | null }>(
  props: TickListProps<Tick>,
): ReactNode {
  const { label, ticks, timeZone, aside } = props;
  if (ticks.length === 0) return <p className="py-1 text-muted">It has no tick to come.</p>;
  return (
    <ol aria-label={label}>
      {ticks.map((tick) => (
        <li key={new Date(tick.at).getTime()} className="py-1">
          <div className="flex flex-wrap items-center justify-between gap-x-3">
            <TickTime at={tick.at} timeZone={timeZone} />
            <span className="text-muted">{aside?.(tick) ?? <Relative at={tick.at} />}</span>
          </div>
          {tick.clockChange && (
            <p data-tone="notice" className="flex gap-1 text-xs text-tone">
              <Clock className="mt-0.5 size-3" />
              {tick.clockChange}
            </p>
          )}
        </li>
      ))}
    </ol>
  );
}
