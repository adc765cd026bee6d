import { createHash } from "node:crypto";
import { basename } from "node:path/posix";
import type { JobLine } from "./lines.ts";

/** Commands that come before the real work. */
const preamble = /^(cd|test|\[\[?|\.|source|export|set|sleep|umask|command|true|fi|done)$/;
/** Words that run the rest of their command. */
const wrapper = /^(if|then|!|env|exec|nice|ionice|nohup|sudo|time|timeout|flock|chronic|cronic|bundle)$/;
/** Programs whose argument says more than they do. No other argument is used: it could be a secret. */
const launcher =
  /^((ba|da|z)?sh|(python|php|perl|ruby)[\d.]*|node|npx|npm|run|run-parts|artisan|manage\.py|rake|docker|git|systemctl)$/;

function tellingWords(command: string): string[] {
  const words = command
    .split(/[\s"'(){}]+/)
    .filter((word) => !/^$|^[-<>$]|^\d+[a-z]?$|^\d>|=|\.lock$/.test(word));
  const names = words.map((word) => basename(word)).filter((name) => !wrapper.test(name));
  if (preamble.test(names[0] ?? "")) return [];
  const last = names.findIndex((name) => !launcher.test(name));
  return last < 0 ? names.slice(0, 2) : names.slice(Math.max(0, last - 1), last + 1);
}

function readablePart(command: string): string {
  const words =
    command
      .slice(0, 2000)
      .split(/[;&|]+/)
      .map(tellingWords)
      .find(({ length }) => length > 0) ?? [];
  const text = words.map((word) => word.replace(/\.(sh|py|php|pl|rb|[cm]?[jt]s)$/, "")).join("-");
  const letters = [...text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-")];
  return letters.slice(0, 40).join("").replace(/^-|-$/g, "") || "job";
}

/**
 * Makes names such as `backup-3f9a1c`. A name depends on its own line alone, so that importing again after other
 * lines were added, moved or removed keeps each schedule's history. Only identical lines are numbered.
 */
export function namer(): (job: JobLine, cron: string) => string {
  const uses = new Map<string, number>();
  return ({ user, command, stdin }, cron) => {
    const digest = createHash("sha256")
      .update(JSON.stringify([cron, user, command, stdin]))
      .digest("hex");
    const name = `${readablePart(command)}-${digest.slice(0, 6)}`;
    const use = (uses.get(name) ?? 0) + 1;
    uses.set(name, use);
    return use === 1 ? name : `${name}-${use}`;
  };
}
