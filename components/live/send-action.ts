import { unstable_isUnrecognizedActionError as isUnrecognizedAction } from "next/navigation";
import type { ActionResult, Refusal, Ticket } from "@/server/actions/action";
import { isOutdated } from "./upgrade";
import { withBasePath } from "@/components/base-path";

export type Send<Value> = (ticket: Ticket) => Promise<ActionResult<Value>>;

/** Longer than the server waits for a silent database, so that its own account comes first. */
const answerPatienceMs = 20_000;
const receiptPatienceMs = 10_000;

export const outdated: Refusal = {
  ok: false,
  code: "conflict",
  message: "Tickbook was upgraded.",
  errors: [],
};

export const unanswered: Refusal = {
  ok: false,
  code: "unavailable",
  message: "The server did not answer.",
  errors: [],
  isUnknown: true,
};

export function newTicket(actor: string): Ticket {
  // Browsers give `randomUUID` only to pages on HTTPS or localhost.
  const bytes = [...crypto.getRandomValues(new Uint8Array(16))];
  return { id: bytes.map((byte) => byte.toString(16).padStart(2, "0")).join(""), actor };
}

/** A server action reports its own errors as values; this adds those that it cannot report. */
export async function answerTo<Value>(send: Send<Value>, ticket: Ticket): Promise<ActionResult<Value>> {
  if (isOutdated()) return outdated;
  return send(ticket).catch((error: unknown) => (isUnrecognizedAction(error) ? outdated : unanswered));
}

export function withinPatience<Value>(answer: Promise<ActionResult<Value>>): Promise<ActionResult<Value>> {
  return Promise.race([answer, new Promise<Refusal>((end) => setTimeout(end, answerPatienceMs, unanswered))]);
}

/** Whether the action took effect. If it has not, the server sees to it that it never does. */
export async function fetchReceipt({ id }: Ticket): Promise<boolean> {
  const response = await fetch(withBasePath("/api/dashboard/receipt"), {
    method: "POST",
    body: JSON.stringify({ id }),
    signal: AbortSignal.timeout(receiptPatienceMs),
  });
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return ((await response.json()) as { tookEffect: boolean }).tookEffect;
}
