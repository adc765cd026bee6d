import { sql } from "drizzle-orm/sql/sql";
import type { Session } from "../../database.ts";
import { allOf, windowed, type Window } from "../../sql.ts";
import type { Task } from "../../vocabulary.ts";

export interface NewTaskLine {
  task: Task;
  node: string;
  message: string;
  durationMs: number;
}

const linesPerTask = 1000;

export async function recordTaskLine(
  session: Session,
  { task, node, message, durationMs }: NewTaskLine,
): Promise<void> {
  await session.query(sql`
    with trimmed as (
      delete from tickbook.task_lines
      where id = any (array(
        select id from tickbook.task_lines
        where task = ${task} and id <= (
          select id from tickbook.task_lines where task = ${task} order by id desc offset ${linesPerTask - 1} limit 1
        )
        for update skip locked
      ))
    )
    insert into tickbook.task_lines (task, at, node, message, duration_ms)
    values (${task}, ${session.now}, ${node}, ${message}, ${Math.round(durationMs)})`);
}

export async function listTaskLines(
  session: Session,
  task: Task | undefined,
  window: Window,
): Promise<{ lines: (NewTaskLine & { id: string; at: Date })[]; count: number }> {
  const matching = sql`tickbook.task_lines where ${allOf(task && sql`task = ${task}`)}`;
  return {
    lines: await session.query(sql`select * from ${matching} order by id desc ${windowed(window)}`),
    ...(await session.one<{ count: number }>(sql`select count(*)::integer from ${matching}`)),
  };
}
