import { createHmac } from "node:crypto";
import type { Alert } from "../alert.ts";
import type { Send } from "./channel.ts";
import { callUrl } from "./request.ts";

/** By the Standard Webhooks specification, in which the time is that of this try. */
function signatureOf(alert: Alert, secret: string): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = createHmac("sha256", Buffer.from(secret.replace(/^whsec_/, ""), "base64"))
    .update(`${alert.id}.${timestamp}.${JSON.stringify(alert)}`)
    .digest("base64");
  return { "webhook-id": alert.id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` };
}

export function toWebhook(url: string, secret: string | undefined): Send {
  return (alert) => callUrl(url, alert, secret === undefined ? {} : signatureOf(alert, secret));
}
