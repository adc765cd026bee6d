import { X } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { formatCount } from "@/components/ui/words";
import type { Column } from "./table";
import type { Selection } from "./use-selection";

function Checkbox({ children, ...input }: ComponentProps<"input">): ReactNode {
  return (
    <label className="-m-2 flex w-fit cursor-pointer items-center gap-3 p-2">
      <input type="checkbox" {...input} />
      {children}
    </label>
  );
}

/** `alone`: no other heading is left beside it on a small screen, so it says what it does there. */
export function selectionColumn<Row>(
  selection: Selection,
  keyOf: (row: Row) => string,
  { alone = false } = {},
): Column<Row> {
  const wholePage = selection.pageKeys.every(selection.has);
  return {
    name: "Select",
    width: "w-10",
    header: (
      <Checkbox
        aria-label="Select this page"
        checked={wholePage}
        onChange={selection.togglePage}
        ref={(input) => {
          if (input) input.indeterminate = !wholePage && selection.count > 0;
        }}
      >
        {alone && <span className="hidden leading-6 stacked:inline">Select this page</span>}
      </Checkbox>
    ),
    cell: (row) => (
      <Checkbox
        aria-label={`Select ${keyOf(row)}`}
        checked={selection.has(keyOf(row))}
        onChange={(event) => selection.toggle(keyOf(row), (event.nativeEvent as MouseEvent).shiftKey)}
      />
    ),
  };
}

/** Floats over the page, so that its coming and going moves no row. */
export function BulkBar({ selection, children }: { selection: Selection; children: ReactNode }): ReactNode {
  if (selection.count === 0) return null;
  const everything = `${formatCount(selection.totalCount)}${selection.capped ? "+" : ""}`;
  return (
    <section
      aria-label="Selection"
      className="floating fixed inset-x-3 bottom-4 z-30! mx-auto flex w-fit animate-appear flex-wrap items-center justify-center gap-2 p-2 pl-3.5"
    >
      <span role="status" className="font-medium tabular-nums">
        {`${selection.all ? `All ${everything}` : formatCount(selection.count)} selected`}
      </span>
      {selection.count < selection.totalCount && (
        <Button small variant="ghost" onClick={selection.selectAll}>
          {`Select all ${everything}`}
        </Button>
      )}
      <div className="flex flex-wrap justify-center gap-1.5 max-sm:order-last max-sm:w-full max-sm:[&_svg]:hidden sm:ml-2">
        {children}
      </div>
      <Button small variant="ghost" icon={X} aria-label="Clear selection" onClick={selection.clear} />
    </section>
  );
}
