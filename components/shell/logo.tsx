import type { ReactNode } from "react";

export function Logo(): ReactNode {
  return (
    <span className="flex items-center gap-2 text-[0.9375rem] font-semibold tracking-tight">
      <svg aria-hidden viewBox="0 0 24 24" className="size-5.5">
        <rect width="24" height="24" rx="6" className="fill-ink" />
        <path
          d="M5.5 10v6M9 10v6m3-2.5 2.5 2.5L19 8"
          fill="none"
          strokeWidth="2"
          strokeLinecap="round"
          strokeLinejoin="round"
          className="stroke-canvas"
        />
      </svg>
      Tickbook
    </span>
  );
}
