import type { Arena } from "../arena.ts";
import type { ContenderName } from "../contenders/index.ts";
import type { Sample } from "../sample.ts";

export interface Measure {
  name: string;
  title: string;
  contenders: ContenderName[];
  /** Those that take too long for more than one round. */
  once?: ContenderName[];
  /** Its trials don't disturb each other, so all of them run at the same time. */
  together?: boolean;
  /** Roughly how long a trial takes, not counting a wait for a minute's edge. */
  expectedMs(arena: Arena, contender: ContenderName): number;
  /** For a trial that waits for a minute's edge: how long before it the trial must begin. */
  edgeLeadMs?(arena: Arena, contender: ContenderName): number | undefined;
  /** Runs before any trial of any measure. */
  setUp?(arena: Arena): Promise<unknown>;
  trial(arena: Arena, contender: ContenderName): Promise<Sample | Sample[]>;
}
