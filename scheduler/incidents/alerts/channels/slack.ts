import type { Alert } from "../alert.ts";
import { cut, type Send } from "./channel.ts";
import { callUrl } from "./request.ts";

const mostListed = 10;
const longestLine = 2000;

interface Line {
  text: string;
  url: string | null;
}

function linesOf({ status, summary, url, count, incidents }: Alert): Line[] {
  const listed = count === 1 ? [] : incidents.slice(0, mostListed);
  return [
    { text: `${status === "firing" ? "🔴" : "✅"} ${summary}`, url },
    ...listed.map((incident) => ({ text: `• ${incident.message}`, url: incident.url })),
    ...(count > mostListed ? [{ text: `… and ${count - mostListed} more.`, url: null }] : []),
  ].map((line) => ({ ...line, text: cut(line.text, longestLine) }));
}

/** Keeps a schedule's name from being read as a link or a mention. */
function escaped(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function asMarkup({ text, url }: Line): string {
  return url === null ? escaped(text) : `${escaped(text)} <${escaped(url)}|Open>`;
}

/** Slack's markup has no escape for `*` or `_`, but it looks for none in rich text. */
function asRichText({ text, url }: Line): object {
  return {
    type: "rich_text_section",
    elements:
      url === null
        ? [{ type: "text", text }]
        : [
            { type: "text", text: `${text} ` },
            { type: "link", url, text: "Open" },
          ],
  };
}

/** Slack shows the blocks. The text is for its notifications, and for other chats that take its webhooks. */
export function toSlack(url: string): Send {
  return (alert) => {
    const lines = linesOf(alert);
    const blocks = [{ type: "rich_text", elements: lines.map(asRichText) }];
    return callUrl(url, { text: lines.map(asMarkup).join("\n"), blocks });
  };
}
