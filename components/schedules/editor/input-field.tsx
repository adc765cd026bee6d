import { useState, type ReactNode } from "react";
import { Field } from "@/components/ui/field";
import { Segmented } from "@/components/ui/segmented";
import { TextArea } from "./controls";
import { canDraw, ObjectFields, type InputSchema } from "./schema-form";
import type { Editor } from "./use-editor";

/** Null where the form could not give the text back as it is. */
function valueIn(text: string): { value: unknown } | null {
  try {
    // So long a number may lose digits on its way through the form.
    return /[:,[]\s*-?\d{16}/.test(text)
      ? null
      : { value: text.trim() === "" ? undefined : JSON.parse(text) };
  } catch {
    return null;
  }
}

export function InputField({ editor }: { editor: Editor }): ReactNode {
  const [wanted, setWanted] = useState<"form" | "json">("form");
  const { draft, change } = editor;
  const schema = editor.jobType?.inputSchema as InputSchema | null | undefined;
  const errors = editor.errorsAt("input");
  const read = valueIn(draft.input);
  const hasForm = schema?.type === "object" && canDraw(schema, undefined);
  const fitsForm = hasForm && read !== null && canDraw(schema, read.value);
  const showsForm = wanted === "form" && fitsForm;

  const shownByForm = ({ field }: { field: string }): boolean => showsForm && field !== "input";
  const messages = errors
    .filter((error) => !shownByForm(error))
    .map(({ message }) => <p key={message}>{message}</p>);
  const help =
    hasForm && !fitsForm
      ? "The form comes back once this is JSON that it can show."
      : "JSON, copied into each job. Optional.";
  return (
    <div className="relative">
      {hasForm && (
        <div className="absolute -top-2 right-0">
          <Segmented
            label="Edit as"
            value={showsForm ? "form" : "json"}
            options={{ form: "Form", json: "JSON" }}
            onChange={setWanted}
          />
        </div>
      )}
      <Field
        group={showsForm}
        label="Input"
        help={!showsForm && help}
        error={messages.length > 0 && messages}
      >
        {(control) =>
          showsForm ? (
            <div className="rounded-md border bg-canvas p-3">
              <ObjectFields
                schema={schema}
                path="input"
                value={read.value}
                errors={errors}
                onChange={(value) => change({ input: JSON.stringify(value, null, 2) })}
              />
            </div>
          ) : (
            <TextArea
              {...control}
              data-field="input"
              className="min-h-18 font-mono"
              value={draft.input}
              onChange={(input) => {
                // Or the form would take over in the middle of a word.
                if (hasForm) setWanted("json");
                change({ input });
              }}
            />
          )
        }
      </Field>
    </div>
  );
}
