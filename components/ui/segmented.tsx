import type { ReactNode } from "react";

interface SegmentedProps<Value extends string> {
  label: string;
  value: Value;
  options: Record<Value, string>;
  onChange: (value: Value) => void;
  /** For more options than fit a phone. */
  wraps?: boolean;
}

export function Segmented<Value extends string>(props: SegmentedProps<Value>): ReactNode {
  const { label, value, options, onChange, wraps } = props;
  return (
    <div
      role="group"
      aria-label={label}
      className={`rounded-md border bg-sunken p-0.5 ${wraps ? "grid grid-cols-3 max-sm:grow sm:flex" : "flex shrink-0"}`}
    >
      {Object.entries<string>(options).map(([option, text]) => (
        <button
          key={option}
          type="button"
          aria-pressed={option === value}
          onClick={() => onChange(option as Value)}
          className="h-6.5 rounded-sm border border-transparent px-2.5 text-xs font-medium text-muted hover:text-ink aria-pressed:border-line-strong aria-pressed:bg-surface aria-pressed:text-ink"
        >
          {text}
        </button>
      ))}
    </div>
  );
}
