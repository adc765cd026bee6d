"use client";

import { ArrowLeftRight } from "lucide-react";
import { useSyncExternalStore, type ReactNode } from "react";
import { cronDisplayKey } from "@/components/shell/early-script";
import { Hint } from "@/components/ui/tooltip";
import { expressionOf } from "@/scheduler/timing/expression";
import type { ScheduleRow } from "./schedule-row";

type Display = "schedule" | "cron";

// The choice lives on the root element, where the early script puts it and the style sheet can see it.
function chosen(): Display {
  return document.documentElement.dataset.cronDisplay === "cron" ? "cron" : "schedule";
}

function subscribe(listener: () => void): () => void {
  const observer = new MutationObserver(listener);
  observer.observe(document.documentElement, { attributeFilter: ["data-cron-display"] });
  return () => observer.disconnect();
}

function swap(): void {
  const display: Display = chosen() === "cron" ? "schedule" : "cron";
  document.documentElement.dataset.cronDisplay = display;
  try {
    localStorage.setItem(cronDisplayKey, display);
  } catch {
    // Where storage is refused, the choice lasts until the next reload.
  }
}

/** The server cannot know the choice, so it sends both halves and the style sheet shows the right one. */
function Chosen(halves: Record<Display, ReactNode>): ReactNode {
  const display = useSyncExternalStore(subscribe, chosen, () => null);
  if (display) return halves[display];
  return (
    <>
      <span className="showing-cron:hidden">{halves.schedule}</span>
      <span className="hidden showing-cron:inline">{halves.cron}</span>
    </>
  );
}

export function CronDisplayToggle(): ReactNode {
  return (
    <button
      type="button"
      title="Swap between the reading and the expression"
      onClick={swap}
      className="inline-flex h-6 items-center gap-1 rounded-xs hover:text-ink"
    >
      <Chosen schedule="Schedule" cron="Cron" />
      <ArrowLeftRight className="size-3" />
    </button>
  );
}

export function CronCell({ schedule }: { schedule: ScheduleRow }): ReactNode {
  const { timing, description, timeZone, except, shift, error } = schedule;
  const asides = [
    timeZone !== "UTC" && timeZone,
    except.length > 0 && `${shift ? "moves off" : "except"} ${except.join(", ")}`,
  ].filter(Boolean);
  const expression = <code className="text-xs">{expressionOf(timing)}</code>;
  const reading = description ?? expression;
  return (
    <div className="flex flex-wrap items-baseline gap-x-2">
      <Hint
        className="line-clamp-2 leading-4.5 wrap-anywhere"
        content={description ? <Chosen schedule={expression} cron={reading} /> : error}
      >
        <Chosen schedule={reading} cron={expression} />
      </Hint>
      {asides.length > 0 && <span className="truncate text-xs text-muted">{asides.join(" · ")}</span>}
    </div>
  );
}
