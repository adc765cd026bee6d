import { useQueryClient } from "@tanstack/react-query";
import { useState, type ComponentProps, type ReactNode } from "react";
import { outcomeOf } from "@/components/live/use-perform";
import { Callout } from "@/components/ui/callout";
import { Field } from "@/components/ui/field";
import { capitalised } from "@/components/ui/words";
import type { Outcome, Refusal } from "@/server/actions/outcome";

interface TextProps {
  value: string;
  error?: string;
  onChange(value: string): void;
}

interface Form<Values> {
  values: Values;
  set(change: Partial<Values>): void;
  /** Ties a `TextField` to one of the values. */
  text(field: keyof Values & string): TextProps;
  /** A refusal that belongs to no field. */
  notice: ReactNode;
  /** Resolves to whether the action worked. A refusal keeps what was typed. */
  submit<Value>(action: Promise<Outcome<Value>>, report: (value: Value) => void): Promise<boolean>;
}

/** The state of a dialog's form, whose fields are named as the server action names them. */
export function useForm<Values extends Record<string, string>>(initial: Values): Form<Values> {
  const queryClient = useQueryClient();
  const [values, setValues] = useState(initial);
  const [refusal, setRefusal] = useState<Refusal>();

  function set(change: Partial<Values>): void {
    setValues({ ...values, ...change });
    const errors = refusal?.errors.filter(({ field }) => !(field in change)) ?? [];
    setRefusal(errors.length > 0 ? { ...refusal!, errors } : undefined);
  }

  return {
    values,
    set,
    text: (field) => ({
      value: values[field]!,
      error: refusal?.errors.find((error) => error.field === field)?.message,
      onChange: (value) => set({ [field]: value } as Partial<Values>),
    }),
    notice: refusal?.errors.length === 0 && <Callout role="alert" tone="danger" title={refusal.message} />,
    async submit(action, report) {
      const outcome = await outcomeOf(action);
      setRefusal(outcome.ok ? undefined : outcome);
      if (!outcome.ok) return false;
      await queryClient.invalidateQueries();
      report(outcome.value);
      return true;
    },
  };
}

type TextFieldProps = TextProps &
  Omit<ComponentProps<"input">, "onChange"> & { label: string; help?: string };

export function TextField({ label, help, error, onChange, ...input }: TextFieldProps): ReactNode {
  return (
    <Field label={label} help={help} error={error && capitalised(error)}>
      {(control) => (
        <input
          {...control}
          required
          autoComplete="off"
          {...input}
          className="control"
          onChange={(event) => onChange(event.target.value)}
        />
      )}
    </Field>
  );
}

export function NewPasswordField(props: TextProps & { label: string }): ReactNode {
  return <TextField {...props} type="password" autoComplete="new-password" help="At least 12 characters." />;
}
