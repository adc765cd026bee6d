import { msOf, type Instant } from "@/components/time/format";
import type { ScheduleRow } from "./types";

/** Whether a coming tick will be skipped, as things stand. */
export function skipsTick(
  schedule: Pick<ScheduleRow, "enabled" | "disabledUntil" | "retiredAt">,
  tick: Instant,
): boolean {
  if (schedule.retiredAt) return true;
  return !schedule.enabled && (schedule.disabledUntil === null || msOf(tick) <= msOf(schedule.disabledUntil));
}
