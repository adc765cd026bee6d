import { ChevronDown } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";

interface SelectProps<Value extends string> extends Omit<ComponentProps<"select">, "onChange"> {
  value: Value;
  /** Each value's label. */
  options: Record<Value, string>;
  onChange: (value: Value) => void;
}

export function Select<Value extends string>(props: SelectProps<Value>): ReactNode {
  const { options, onChange, className = "", ...select } = props;
  return (
    <div className={`relative min-w-0 ${className}`}>
      <select
        {...select}
        onChange={(event) => onChange(event.target.value as Value)}
        className="control appearance-none truncate pr-8"
      >
        {Object.entries<string>(options).map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <ChevronDown className="pointer-events-none absolute top-1/2 right-2.5 -translate-y-1/2 text-muted" />
    </div>
  );
}
