import { ChevronRight } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Field } from "@/components/ui/field";
import { Panel } from "@/components/ui/panel";
import { Segmented } from "@/components/ui/segmented";
import { keysOf } from "@/components/ui/words";
import type { Kind } from "@/scheduler/timing/index";
import type { Draft } from "@/server/views/draft";
import { Remedies } from "./controls";
import { formFields, type FormField, type FormProps } from "./form-fields";

const kinds: Record<Kind, string> = {
  cron: "Cron",
  rrule: "Repeats",
  every: "Interval",
  at: "Once",
  after: "After another",
  manual: "By hand",
};

/** A declared schedule takes only a new cron or zone, as an override. */
const overridable: (keyof Draft)[] = ["cron", "timeZone"];
const optional: FormField["section"][] = ["Limits and calendars", "Notes, owner and tags"];

function BoundField({
  name,
  field,
  editor,
}: Pick<FormProps, "editor"> & { name: keyof Draft; field: FormField }): ReactNode {
  const { label, help, control, group, wide, lead, notice } = field;
  const disabled = editor.isDeclared && !overridable.includes(name);
  const onChange = (value: string): void => editor.change({ [name]: value });
  const errors = editor.errorsAt(name).map((error) => (
    <div key={error.message}>
      <p>{error.message}</p>
      <Remedies editor={editor} field={name} suggestion={error.suggestion} dialect={error.dialect} />
    </div>
  ));
  return (
    <fieldset disabled={disabled} role="none" className="contents">
      {lead && <div className="empty:hidden sm:col-span-2">{lead}</div>}
      {control && (
        <div className={wide ? "sm:col-span-2" : undefined}>
          <Field group={group} label={label} help={help} error={errors.length > 0 && errors}>
            {(ties) =>
              control({ ...ties, "data-field": name, value: editor.draft[name], disabled, onChange })
            }
          </Field>
        </div>
      )}
      {notice && <div className="sm:col-span-2">{notice}</div>}
    </fieldset>
  );
}

/** A section's fields, bound to the draft. One that most schedules don't need stays shut until it has something. */
export function Section({ title, editor, data }: FormProps & { title: FormField["section"] }): ReactNode {
  const all = formFields({ editor, data });
  const names = keysOf(all).filter((name) => all[name].section === title && !all[name].hidden);
  const [chosenOpen, setChosenOpen] = useState<boolean>();
  const hasError = names.some((name) => editor.errorsAt(name).length > 0);
  const isOpen = hasError || (chosenOpen ?? names.some((name) => editor.draft[name] !== data.defaults[name]));

  const fields = (
    <div className="grid grid-cols-1 gap-4 p-4 sm:grid-cols-2">
      {title === "When" && !editor.isDeclared && (
        <div className="flex sm:col-span-2">
          <Segmented
            wraps
            label="Kind of timing"
            value={editor.kind}
            options={kinds}
            onChange={editor.chooseKind}
          />
        </div>
      )}
      {names.map((name) => (
        <BoundField key={name} name={name} field={all[name]} editor={editor} />
      ))}
    </div>
  );
  if (!optional.includes(title)) return <Panel title={title}>{fields}</Panel>;
  return (
    <details
      open={isOpen}
      className="card group min-w-0"
      onToggle={(event) => setChosenOpen(event.currentTarget.open)}
    >
      <summary className="flex min-h-11 cursor-pointer list-none items-center justify-between rounded-lg px-4 font-semibold group-open:rounded-b-none group-open:border-b">
        {title}
        <ChevronRight className="text-muted group-open:rotate-90" />
      </summary>
      {fields}
    </details>
  );
}
