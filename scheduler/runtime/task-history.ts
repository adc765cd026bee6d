import { recordTaskLine } from "../../db/queries/system/task-lines.ts";
import type { Task } from "../../db/vocabulary.ts";
import type { Context } from "./context.ts";

/** Starts timing a round of a task. The function that it gives writes the round's line. */
export function beginTask(
  { database, clock, logger, nodeId }: Context,
  task: Task,
): (message: string) => Promise<void> {
  const startedMs = clock.elapsedMs();
  return (message) => {
    logger.debug({ task }, message);
    return recordTaskLine(database, {
      task,
      node: nodeId,
      message,
      durationMs: clock.elapsedMs() - startedMs,
    });
  };
}
