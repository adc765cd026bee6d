import type { ReactNode } from "react";
import { CopyButton } from "./copy-button";
import { Panel } from "./panel";

/** Shows nothing where there is no value. */
export function JsonPanel({ title, value }: { title: string; value: unknown }): ReactNode {
  if (value == null) return null;
  const text = JSON.stringify(value, null, 2);
  return (
    <Panel title={title} aside={<CopyButton what={title.toLowerCase()} text={() => text} />}>
      <pre
        tabIndex={0}
        className="max-h-80 overflow-auto rounded-b-lg px-4 py-3 text-xs/5 wrap-anywhere whitespace-pre-wrap -outline-offset-2"
      >
        {text}
      </pre>
    </Panel>
  );
}
