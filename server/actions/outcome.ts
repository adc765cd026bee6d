import { isTickbookError, type FieldError } from "../../scheduler/errors.ts";
import { authorise, type Access, type Role } from "../auth/authorise.ts";
import { problemOf, type Problem } from "../http/problem.ts";
import { runningNode } from "../running-node.ts";

export interface Refusal {
  ok: false;
  code: Problem["code"];
  message: string;
  errors: FieldError[];
}

/** Errors travel as values, because Next hides the message of one that a server action throws. */
export type Outcome<Value> = { ok: true; value: Value } | Refusal;

export async function actAs<Value>(
  role: Role,
  act: (access: Access) => Promise<Value>,
): Promise<Outcome<Value>> {
  try {
    return { ok: true, value: await act(await authorise(role)) };
  } catch (error) {
    if (!isTickbookError(error)) runningNode().logger.error({ err: error }, "A dashboard action failed");
    const { code, detail, errors = [] } = problemOf(error);
    return { ok: false, code, message: detail, errors };
  }
}
