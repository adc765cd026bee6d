import { clsx } from "clsx";
import { ChevronLeft, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { weekdayNames } from "@/components/ui/weekday-picker";
import { dayMs, weekdayOf } from "@/scheduler/timing/units";

export interface DayLook {
  /** What there is to say of the day. */
  notes: string[];
  /** All of it, or a part. */
  excluded?: "wholly" | "partly";
  hasTicks?: boolean;
  /** Stands under the day's number. */
  mark?: ReactNode;
}

/** Months count from January 1970, and days from its 1st. */
export function monthOf(day: number): number {
  const date = new Date(day * dayMs);
  return (date.getUTCFullYear() - 1970) * 12 + date.getUTCMonth();
}

export function monthName(month: number, year?: "numeric"): string {
  return new Date(Date.UTC(1970, month)).toLocaleDateString("en-GB", {
    month: "long",
    year,
    timeZone: "UTC",
  });
}

function Day({ date, look, isToday }: { date: number; look: DayLook; isToday: boolean }): ReactNode {
  const { notes, excluded, hasTicks, mark } = look;
  return (
    <div
      title={notes.join("\n") || undefined}
      data-tone={hasTicks ? "active" : excluded && "skipped"}
      className={clsx(
        "relative flex flex-col items-center rounded-sm border border-transparent py-1 tabular-nums",
        hasTicks || excluded ? "bg-tone-soft font-medium text-tone" : "text-muted",
        isToday && "border-control!",
      )}
    >
      <span
        className={clsx(
          excluded === "wholly" && "line-through",
          excluded === "partly" && "underline decoration-dotted",
        )}
      >
        {date}
      </span>
      {mark !== undefined && (
        <span aria-hidden className="flex h-3.5 items-center gap-0.5 text-[0.625rem] font-normal">
          {mark}
        </span>
      )}
      {notes.length > 0 && <span className="sr-only">{`: ${notes.join(". ")}`}</span>}
    </div>
  );
}

interface MonthGridProps {
  month: number;
  today: number;
  lookOf(day: number): DayLook;
}

export function MonthGrid({ month, today, lookOf }: MonthGridProps): ReactNode {
  const [first, end] = [month, month + 1].map((each) => Date.UTC(1970, each) / dayMs) as [number, number];
  const monday = first - ((weekdayOf(first) + 6) % 7);
  const weeks = Array.from({ length: Math.ceil((end - monday) / 7) }, (_, week) => monday + week * 7);
  return (
    <table
      aria-label={monthName(month, "numeric")}
      className="w-full table-fixed border-separate border-spacing-0.5 text-center text-xs"
    >
      <thead>
        <tr>
          {weekdayNames.map(([, name]) => (
            <th key={name} scope="col" abbr={name} className="font-normal text-muted">
              {name.slice(0, 2)}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {weeks.map((start) => (
          <tr key={start}>
            {weekdayNames.map((_name, index) => {
              const day = start + index;
              return (
                <td key={day} className="p-0">
                  {day >= first && day < end && (
                    <Day date={day - first + 1} look={lookOf(day)} isToday={day === today} />
                  )}
                </td>
              );
            })}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Stepper({
  unit,
  label,
  onStep,
}: {
  unit: string;
  label: string;
  onStep(by: number): void;
}): ReactNode {
  return (
    <div className="flex items-center justify-between gap-2">
      <Button
        small
        variant="ghost"
        icon={ChevronLeft}
        aria-label={`Previous ${unit}`}
        onClick={() => onStep(-1)}
      />
      <span aria-live="polite" className="text-sm font-medium text-ink tabular-nums">
        {label}
      </span>
      <Button
        small
        variant="ghost"
        icon={ChevronRight}
        aria-label={`Next ${unit}`}
        onClick={() => onStep(1)}
      />
    </div>
  );
}
