import type { HistoryEntry } from "../book/entry.ts";
import type { Schedule } from "../schedules/shapes.ts";

export interface TimelineLane {
  schedule: Schedule;
  /** Entries whose ticks fall in the past half, oldest first. */
  entries: HistoryEntry[];
  /** Ticks in the coming half, without excluded ones: at most 200. */
  ticks: Date[];
  /** Whether ticks go on beyond those listed. */
  moreTicks: boolean;
  /** Where they do, about how many are to come in each bucket of the load. */
  density: number[] | null;
  usualDurationMs: number | null;
}

export interface LoadBucket {
  start: Date;
  /** Ticks of every schedule that matches the filter, by today's definitions, but for those that are disabled. */
  ticks: number;
}

export interface Timeline {
  span: "10m" | "1h" | "24h" | "7d";
  from: Date;
  now: Date;
  to: Date;
  lanes: TimelineLane[];
  totalCount: number;
  pageCount: number;
  bucketMs: number;
  load: LoadBucket[];
}
