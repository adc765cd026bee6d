export interface VariableLine {
  kind: "variable";
  name: string;
  value: string;
}

export interface JobLine {
  kind: "job";
  /** A macro, or five fields with one space between them. */
  when: string;
  user: string | undefined;
  command: string;
  stdin: string | undefined;
}

export type Line = VariableLine | JobLine | { kind: "blank" } | { kind: "unreadable"; cause: string };

const variable = /^(?:"([^"=]+)"|'([^'=]+)'|([^\s="']+))[ \t]*=[ \t]*(.*)$/s;

/** Nothing in a value is expanded, and a # in it starts no comment. */
function unquoted(value: string): string {
  return /^(["']).*\1$/s.test(value) ? value.slice(1, -1) : value;
}

/**
 * The first unescaped % ends the command, and the rest is its input, in which each % is a line break.
 * Debian's cron also halves a doubled backslash, in the command alone, and ends the input with a line break.
 */
function splitAtPercent(text: string): Pick<JobLine, "command" | "stdin"> {
  let end = 0;
  while (end < text.length && text[end] !== "%") end += text[end] === "\\" ? 2 : 1;
  const input = text.slice(end + 1).replace(/\\?%/g, (found) => (found === "%" ? "\n" : "%"));
  const command = text.slice(0, end).replace(/\\([%\\])/g, "$1");
  return {
    // After a backslash, a last space means something to the shell.
    command: command.trimEnd().endsWith("\\") ? command : command.trimEnd(),
    stdin: input === "" ? undefined : input.replace(/(?<!\n)$/, "\n"),
  };
}

function readJob(text: string, hasUser: boolean): Line {
  const timeCount = text.startsWith("@") ? 1 : 5;
  const columns = new RegExp(`^((?:\\S+\\s+){${timeCount}})${hasUser ? "(\\S+)\\s+" : "()"}(\\S.*)$`, "s");
  const [, when = "", user, rest = ""] = columns.exec(text) ?? [];
  const work = splitAtPercent(rest);
  if (work.command.trim() === "") {
    const needed = `five time fields or a macro, ${hasUser ? "a user, " : ""}and a command`;
    return { kind: "unreadable", cause: `It is neither NAME=value nor a job, which needs ${needed}.` };
  }
  return { kind: "job", when: when.trim().replace(/\s+/g, " "), user: user || undefined, ...work };
}

export function readLine(raw: string, hasUser: boolean): Line {
  const text = raw.trimStart();
  if (text === "" || text.startsWith("#")) return { kind: "blank" };
  if (text.includes("\0")) return { kind: "unreadable", cause: "It holds a NUL character." };
  const [, doubleQuoted, singleQuoted, bare, value] = variable.exec(text.trimEnd()) ?? [];
  const name = doubleQuoted ?? singleQuoted ?? bare;
  if (name !== undefined) return { kind: "variable", name, value: unquoted(value ?? "") };
  // In cronie, a leading - only keeps the job out of the system log.
  return readJob(text.replace(/^-(?=[\d*@])/, ""), hasUser);
}
