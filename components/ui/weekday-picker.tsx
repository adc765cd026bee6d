import type { ReactNode } from "react";

/** From Monday, each with its number. */
export const weekdayNames = [
  "Monday",
  "Tuesday",
  "Wednesday",
  "Thursday",
  "Friday",
  "Saturday",
  "Sunday",
].map((name, index) => [(index + 1) % 7, name] as const);

interface WeekdayPickerProps {
  label: string;
  value: number[];
  onChange(weekdays: number[]): void;
}

export function WeekdayPicker({ label, value, onChange }: WeekdayPickerProps): ReactNode {
  const toggled = (changed: number): number[] =>
    weekdayNames
      .map(([weekday]) => weekday)
      .filter((weekday) => value.includes(weekday) !== (weekday === changed));
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1.5 font-medium">{label}</legend>
      <div className="flex gap-1">
        {weekdayNames.map(([weekday, name]) => (
          <button
            key={weekday}
            type="button"
            aria-pressed={value.includes(weekday)}
            onClick={() => onChange(toggled(weekday))}
            className="h-8 max-w-11 min-w-0 flex-1 rounded-md border border-line-strong text-xs font-medium text-muted hover:text-ink disabled:opacity-45 aria-pressed:border-transparent aria-pressed:bg-ink aria-pressed:text-canvas"
          >
            {name.slice(0, 3)}
          </button>
        ))}
      </div>
    </fieldset>
  );
}
