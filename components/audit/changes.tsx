import { useState, type ReactNode } from "react";
import { labelOf } from "@/components/ui/words";
import type { AuditChanges } from "@/db/vocabulary";

const shortLength = 120;
const shownAtFirst = 3;

function textOf(value: unknown): string {
  return typeof value === "string" && value !== "" ? value : JSON.stringify(value);
}

/** What each field was, and what it became. */
export function Changes({ changes }: { changes: AuditChanges }): ReactNode {
  const [whole, setWhole] = useState(false);
  const fields = Object.entries(changes)
    .filter(([, { from, to }]) => from != null || to != null)
    .map(([field, { from, to }]) => ({
      field,
      from: from == null ? "" : textOf(from),
      to: to == null ? "" : textOf(to),
    }));
  if (fields.length === 0) return null;

  const isLong =
    fields.length > shownAtFirst ||
    fields.some(({ from, to }) => Math.max(from.length, to.length) > shortLength);
  const cut = (text: string): string =>
    whole || text.length <= shortLength ? text : `${text.slice(0, shortLength).toWellFormed()}…`;

  return (
    <div className="text-xs/5 wrap-anywhere">
      <ul className="text-muted">
        {(whole ? fields : fields.slice(0, shownAtFirst)).map(({ field, from, to }) => (
          <li key={field}>
            <span className="mr-1">{labelOf(field)}</span>{" "}
            {from && <del className="font-mono decoration-control">{cut(from)}</del>}
            {from && to && " → "}
            {to && <ins className="font-mono text-ink no-underline">{cut(to)}</ins>}
          </li>
        ))}
      </ul>
      {isLong && (
        <button
          type="button"
          aria-expanded={whole}
          className="link h-6 text-muted"
          onClick={() => setWhole(!whole)}
        >
          {whole ? "Show less" : "Show all"}
        </button>
      )}
    </div>
  );
}
