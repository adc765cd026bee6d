import { TriangleExclamationPoint } from "lucide-react";
import type { ReactNode } from "react";
import type { BadgeLook } from "./badge";

interface CalloutProps extends BadgeLook {
  title: ReactNode;
  action?: ReactNode;
  role?: "alert";
  children?: ReactNode;
}

export function Callout(props: CalloutProps): ReactNode {
  const { tone, icon: Icon = TriangleExclamationPoint, title, action, role, children } = props;
  return (
    <div
      role={role}
      data-tone={tone}
      className="flex flex-wrap items-center gap-x-4 gap-y-2 rounded-lg border border-tone-solid/25 bg-tone-soft px-3.5 py-2.5"
    >
      <div className="flex min-w-0 flex-1 basis-60 gap-2.5">
        <Icon className="mt-[3px] text-tone" />
        <div className="min-w-0 wrap-anywhere">
          <p className="font-medium">{title}</p>
          {children && <div className="text-muted">{children}</div>}
        </div>
      </div>
      {action}
    </div>
  );
}
