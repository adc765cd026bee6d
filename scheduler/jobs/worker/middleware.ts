import type { Middleware } from "../job-type.ts";

/** Runs the handler inside the layers, of which the first is outermost. */
export async function throughMiddleware(
  [layer, ...inner]: readonly Middleware[],
  context: Parameters<Middleware>[0],
  handler: () => unknown,
): Promise<unknown> {
  if (!layer) return handler();
  let rest: Promise<unknown> | undefined;
  let isUnderWay = false;
  function next(): Promise<unknown> {
    isUnderWay = true;
    rest = throughMiddleware(inner, context, handler).finally(() => (isUnderWay = false));
    rest.catch(() => {});
    return rest;
  }
  let own: unknown;
  try {
    own = await layer(context, next);
  } catch (error) {
    // The job must not go on to a retry beside its own handler.
    await rest?.catch(() => {});
    throw error;
  }
  // A layer that forgot to wait cannot have seen a failure, and one that forgot to return did not mean to drop the result.
  const result = await (isUnderWay ? rest : rest?.catch(() => undefined));
  return own === undefined ? result : own;
}
