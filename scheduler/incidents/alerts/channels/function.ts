import { waitAtMost } from "../../../runtime/clock.ts";
import type { Alert } from "../alert.ts";
import { requestTimeoutMs, Undelivered, type Send } from "./channel.ts";

export function toFunction(onAlert: (alert: Alert) => unknown): Send {
  return async (alert) => {
    let hasReturned = false;
    await waitAtMost(
      requestTimeoutMs,
      Promise.resolve(onAlert(alert)).then(() => (hasReturned = true)),
    );
    if (!hasReturned) throw new Undelivered("onAlert did not return within 10 seconds");
  };
}
