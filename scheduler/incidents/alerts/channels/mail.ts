import { hostname } from "node:os";
import { unescape as percentDecoded } from "node:querystring";
import { waitAtMost } from "../../../runtime/clock.ts";
import type { Alert } from "../alert.ts";
import { mailAddressSchema } from "../settings.ts";
import { cut, requestTimeoutMs, Undelivered, type Send } from "./channel.ts";

const longestSubject = 200;

function escaped(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function contentOf({
  status,
  summary,
  url,
  count,
  incidents,
}: Alert): Record<"subject" | "text" | "html", string> {
  const more = count - incidents.length;
  const paragraphs = [
    { message: summary, url },
    ...(count === 1 ? [] : incidents),
    ...(more > 0 ? [{ message: `… and ${more} more.`, url: null }] : []),
  ];
  const line = cut(summary.replace(/[\s\p{Cc}]+/gu, " "), longestSubject);
  return {
    // The dot is not ASCII, so the subject is always encoded. A name that looks like an encoded word then stays text.
    subject: `Tickbook · ${status === "firing" ? "Alert" : "Resolved"}: ${line}`,
    text: paragraphs.map(({ message, url }) => `${message}\n${url === null ? "" : `${url}\n`}`).join("\n"),
    html: paragraphs
      .map(
        ({ message, url }) =>
          `<p>${escaped(message)}${url === null ? "" : ` <a href="${escaped(url)}">Open</a>`}</p>`,
      )
      .join("\n"),
  };
}

/** The URL's own query outranks these. */
function withDefaults(smtpUrl: string): string {
  const url = new URL(smtpUrl);
  const isLocal = /^(localhost|127\.[\d.]+|\[::1\])$/i.test(url.hostname);
  const defaults = {
    connectionTimeout: requestTimeoutMs,
    greetingTimeout: requestTimeoutMs,
    socketTimeout: requestTimeoutMs,
    // A host's own mail server offers a certificate that nobody has signed. Elsewhere no password goes in the clear.
    ignoreTLS: isLocal && !url.searchParams.has("requireTLS"),
    requireTLS: !isLocal && url.password !== "" && !url.searchParams.has("ignoreTLS"),
  };
  for (const [name, value] of Object.entries(defaults)) {
    if (value && !url.searchParams.has(name)) url.searchParams.set(name, String(value));
  }
  return url.href;
}

/** The server's own words are left out, as they may repeat the login. */
function undelivered(error: unknown): Undelivered {
  const { code = "unknown", responseCode, command = "", errno, message } = Object(error);
  if (responseCode) {
    const step = /^[A-Z ]+$/.test(command) && command !== "CONN" ? ` to ${command}` : "";
    return new Undelivered(`the mail server answered ${responseCode}${step}`, {
      isRefusal: responseCode >= 500,
    });
  }
  const cause = /certificate/i.test(message)
    ? "its certificate is not trusted"
    : (errno && /E[A-Z]{4,}/.exec(message)?.[0]) || code;
  return new Undelivered(`the mail server could not be reached (${cause})`);
}

/** Most providers take mail only from the address that signs in. */
function usualSender(smtpUrl: string): string {
  return (
    mailAddressSchema.safeParse(percentDecoded(new URL(smtpUrl).username)).data ?? `tickbook@${hostname()}`
  );
}

export function toMailbox(address: string, smtpUrl: string, sender: string = usualSender(smtpUrl)): Send {
  return async (alert) => {
    const { createTransport } = await import("nodemailer");
    const transport = createTransport(withDefaults(smtpUrl));
    let isSent = false;
    const sending = transport.sendMail({
      ...contentOf(alert),
      from: { name: "Tickbook", address: sender },
      to: { name: "", address },
      date: new Date(alert.at),
      // The same on every try, so that a mailbox drops a repeat.
      messageId: `<${alert.id}@${sender.split("@").at(-1)}>`,
      headers: { "auto-submitted": "auto-generated" },
    });
    await waitAtMost(
      2 * requestTimeoutMs,
      sending.then(
        () => (isSent = true),
        (error: unknown) => Promise.reject(undelivered(error)),
      ),
    );
    if (!isSent) throw new Undelivered("the mail server did not take it within 20 seconds");
  };
}
