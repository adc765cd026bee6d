import { CircleExclamationPoint } from "lucide-react";
import { useId, type ComponentProps, type ReactNode } from "react";

/** What ties a control to its label, help and error. */
export interface ControlProps {
  id: string;
  "aria-describedby": string;
  "aria-invalid": boolean;
}

interface FieldProps {
  label: string;
  help?: ReactNode;
  error?: ReactNode;
  /** For several controls, which have labels of their own. */
  group?: boolean;
  children: (control: ControlProps) => ReactNode;
}

export function Field({ label, help, error, group, children }: FieldProps): ReactNode {
  const id = useId();
  const Label = group ? "p" : "label";
  return (
    <div
      data-tone={error ? "danger" : undefined}
      className="min-w-0"
      {...(group && { role: "group", "aria-labelledby": `${id}-label`, "aria-describedby": `${id}-note` })}
    >
      <Label id={`${id}-label`} htmlFor={group ? undefined : id} className="mb-1.5 block w-fit font-medium">
        {label}
      </Label>
      {children({ id, "aria-describedby": `${id}-note`, "aria-invalid": Boolean(error) })}
      <div
        id={`${id}-note`}
        aria-live="polite"
        className="mt-1.5 text-xs wrap-anywhere text-muted empty:mt-0"
      >
        {error ? (
          <div className="flex gap-1.5 text-tone">
            <CircleExclamationPoint className="mt-px" />
            <div className="min-w-0">{error}</div>
          </div>
        ) : (
          help
        )}
      </div>
    </div>
  );
}

/** A checkbox or radio button with its label. */
export function Choice({ children, ...input }: ComponentProps<"input">): ReactNode {
  return (
    <label className="flex min-h-7 cursor-pointer items-center gap-2.5">
      <input {...input} />
      {children}
    </label>
  );
}

type TextFieldProps = Omit<FieldProps, "children"> &
  Omit<ComponentProps<"input">, "onChange"> & { onChange?(value: string): void };

export function TextField({ label, help, error, onChange, ...input }: TextFieldProps): ReactNode {
  return (
    <Field label={label} help={help} error={error}>
      {(control) => (
        <input
          {...control}
          required
          autoComplete="off"
          {...input}
          className="control"
          onChange={(event) => onChange?.(event.target.value)}
        />
      )}
    </Field>
  );
}
