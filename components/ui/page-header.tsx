import { ChevronLeft } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "./link";

interface PageHeaderProps {
  title: string;
  parent?: { label: string; href: string };
  badges?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function PageHeader({ title, parent, badges, actions, children }: PageHeaderProps): ReactNode {
  return (
    <div>
      {parent && (
        <Link
          href={parent.href}
          className="mb-1 -ml-1 inline-flex h-6 max-w-full items-center gap-0.5 rounded-xs text-muted hover:text-ink"
        >
          <ChevronLeft />
          <span className="truncate">{parent.label}</span>
        </Link>
      )}
      <div className="flex flex-wrap items-start justify-between gap-x-6 gap-y-3">
        <div className={`min-w-0 flex-1 ${children ? "basis-80" : "basis-36"}`}>
          <div className="flex min-h-8 flex-wrap items-center gap-x-2.5 gap-y-1">
            <h1 className="min-w-0 text-xl font-semibold tracking-tight wrap-anywhere">{title}</h1>
            {badges}
          </div>
          {children && <div className="mt-0.5 wrap-anywhere text-muted">{children}</div>}
        </div>
        {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
      </div>
    </div>
  );
}
