"use server";

import { action } from "./action.ts";

export const pauseQueue = action(
  "operator",
  ({ tickbook, actor }, name: string, options?: { note?: string | null; until?: string | null }) =>
    tickbook.queues.pause(name, { ...options, actor }),
);

export const resumeQueue = action("operator", ({ tickbook, actor }, name: string) =>
  tickbook.queues.resume(name, { actor }),
);
