import { useId, type ReactNode } from "react";

interface PanelProps {
  title: string;
  /** Stands at the other end of the title's line. */
  aside?: ReactNode;
  children: ReactNode;
}

export function Panel({ title, aside, children }: PanelProps): ReactNode {
  const titleId = useId();
  return (
    <section aria-labelledby={titleId} className="card min-w-0">
      <div className="flex min-h-11 flex-wrap items-center justify-between gap-x-4 border-b px-4 py-1.5">
        <h2 id={titleId} className="py-1 font-semibold">
          {title}
        </h2>
        {aside && <div className="flex min-w-0 items-center gap-2 text-xs text-muted">{aside}</div>}
      </div>
      {children}
    </section>
  );
}

export function PanelNote({ children }: { children: ReactNode }): ReactNode {
  return <p className="px-4 py-6 text-center text-muted">{children}</p>;
}

/** A page's main column and its narrower side column, one above the other on a small screen. */
export function Columns({ side, children }: { side: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="grid grid-cols-1 items-start gap-4 lg:grid-cols-[minmax(0,1fr)_22rem]">
      <div className="flex flex-col gap-4">{children}</div>
      <div className="flex flex-col gap-4">{side}</div>
    </div>
  );
}
