import type { ReactNode } from "react";
import { barOf } from "@/components/outcome/marks";
import { fills, percent, type Bar } from "@/components/plot/bar";
import { comingLook, toBeSkippedLook } from "./lane";

const looks: Record<string, Omit<Bar, "x" | "width">> = {
  Completed: barOf({ outcome: "Completed" }),
  Failed: barOf({ outcome: "Failed" }),
  Processing: barOf({ outcome: "Processing" }),
  Skipped: barOf({ outcome: "Skipped" }),
  Coming: comingLook,
  "Will be skipped": toBeSkippedLook,
  "Too many to draw": { ...comingLook, fill: "hatched" },
};

export function Legend(): ReactNode {
  return (
    <ul aria-label="Legend" className="flex flex-wrap gap-x-4 gap-y-1 text-xs text-muted">
      {Object.entries(looks).map(([label, { tone, height, fill = "solid" }]) => (
        <li key={label} className="flex h-4 items-end gap-1.5">
          <span
            data-tone={tone}
            style={{ height: percent(height * 0.85) }}
            className={`mb-0.5 w-2 rounded-[1px] ${fills[fill]}`}
          />
          {label}
        </li>
      ))}
    </ul>
  );
}
