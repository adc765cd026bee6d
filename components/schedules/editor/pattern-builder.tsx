import type { ReactNode } from "react";
import { Field, TextField } from "@/components/ui/field";
import { Select } from "@/components/ui/select";
import { monthName } from "@/components/ui/time/month-grid";
import { weekdayNames, WeekdayPicker } from "@/components/ui/weekday-picker";
import { monthDays, patternOf, ruleOf, units, type Pattern } from "./pattern";

const months = Object.fromEntries(Array.from({ length: 12 }, (_, index) => [index + 1, monthName(index)]));
// The prefix keeps Monday first.
const weekdays = Object.fromEntries(weekdayNames.map(([weekday, name]) => [`=${weekday}`, name]));

export function PatternBuilder({
  rule,
  onChange,
}: {
  rule: string;
  onChange(rule: string): void;
}): ReactNode {
  const pattern = patternOf(rule);
  if (!pattern) return null;
  const { unit, day } = pattern;
  const set = (change: Partial<Pattern>): void => onChange(ruleOf({ ...pattern, ...change }));
  const hasDay = unit === "MONTHLY" || unit === "YEARLY";
  const number = (label: string, field: "interval" | "date", max?: number): ReactNode => (
    <TextField
      label={label}
      type="number"
      min={1}
      max={max}
      value={pattern[field]}
      onChange={(text) => set({ [field]: text.replace(/\D/g, "") })}
    />
  );
  const choice = (
    label: string,
    field: "unit" | "day" | "month",
    options: Record<string, string>,
  ): ReactNode => (
    <Field label={label}>
      {(control) => (
        <Select<string>
          {...control}
          value={pattern[field]}
          options={options}
          onChange={(value) => set({ [field]: value })}
        />
      )}
    </Field>
  );

  return (
    <div className="grid grid-cols-2 gap-4 sm:grid-cols-3">
      {number("Every", "interval")}
      {choice("Unit", "unit", units)}
      <TextField label="At" type="time" value={pattern.time} onChange={(time) => set({ time })} />
      {unit === "WEEKLY" && (
        <div className="col-span-full">
          <WeekdayPicker
            label="On"
            value={pattern.weekdays}
            onChange={(chosen) => chosen.length > 0 && set({ weekdays: chosen })}
          />
        </div>
      )}
      {hasDay && <div className="max-sm:col-span-full">{choice("On", "day", monthDays)}</div>}
      {hasDay && day === "date" && number("Date", "date", 31)}
      {hasDay && day.startsWith("n") && (
        <Field label="Weekday">
          {(control) => (
            <Select<string>
              {...control}
              value={`=${pattern.weekdays[0]}`}
              options={weekdays}
              onChange={(value) => set({ weekdays: [Number(value.slice(1))] })}
            />
          )}
        </Field>
      )}
      {unit === "YEARLY" && choice("In", "month", months)}
    </div>
  );
}
