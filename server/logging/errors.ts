import { inspect } from "node:util";

interface LoggedError {
  type: string;
  message: string;
  code?: unknown;
  stack?: string;
  cause?: LoggedError;
}

const deepestCause = 5;

/** Drizzle's wrapper quotes the statement's parameters, which may be a job's input. */
export function withoutQuery(error: unknown): unknown {
  return error instanceof Error && "params" in error && error.cause ? error.cause : error;
}

/** Leaves out an error's other properties, where HTTP clients and drivers keep headers and passwords. */
export function loggedError(thrown: unknown, depth = 0): LoggedError {
  const error = withoutQuery(thrown);
  if (!(error instanceof Error)) return { type: typeof error, message: inspect(error, { depth: 0 }) };
  return {
    type: error.name,
    message: error.message,
    code: "code" in error ? error.code : undefined,
    stack: error.stack,
    cause: error.cause && depth < deepestCause ? loggedError(error.cause, depth + 1) : undefined,
  };
}
