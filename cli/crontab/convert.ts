import { checkTimeZone } from "../../scheduler/cron/index.ts";
import { isTickbookError, TickbookError } from "../../scheduler/errors.ts";
import type { FileEntry } from "../../server/config/file-schema.ts";
import { maxFileBytes } from "../../server/config/text-file.ts";
import { readLine, type JobLine } from "./lines.ts";
import { namer } from "./names.ts";
import { Variables } from "./variables.ts";
import { translateWhen } from "./when.ts";

/** What cron knows without being told. */
export interface Host {
  timeZone: string;
  home: string;
  /** For a crontab with a user column: who will run Tickbook. */
  systemUser?: string;
  disabled: boolean;
}

export interface Note {
  line: number;
  message: string;
  /** Whether the line could not be read, as against read but not carried over. */
  isFault: boolean;
}

function isAnotherUsers({ user }: JobLine, host: Host): boolean {
  return user !== host.systemUser;
}

function entryOf(
  job: JobLine,
  variables: Variables,
  host: Host,
  nameOf: ReturnType<typeof namer>,
): FileEntry {
  const { cron, ...matching } = translateWhen(job.when);
  const timeZone = variables.timeZone ?? host.timeZone;
  checkTimeZone(timeZone);
  return {
    name: nameOf(job, cron),
    cron,
    timeZone,
    ...matching,
    overlap: "allow",
    // Running another user's command with our own rights needs a person's decision.
    ...((host.disabled || isAnotherUsers(job, host)) && { enabled: false }),
    command: { command: job.command, ...variables.commandOptions(host.home), stdin: job.stdin },
  };
}

/** Where a job was imported, but perhaps not as its writer expects. */
function caveatsOf(job: JobLine, host: Host): string[] {
  const caveats = [
    isAnotherUsers(job, host) &&
      `It ran as ${job.user}, but Tickbook runs commands as its own user, ${host.systemUser}. It is imported disabled.`,
    !job.user &&
      /^(root|www-data|nobody)\s/.test(job.command) &&
      "The command starts with a user's name. Is --system missing?",
    job.stdin !== undefined &&
      /\+["']?$/.test(job.command) &&
      "As in cron, the % ends the command. A date format needs \\%.",
    /[1-6a-z]-sun\S*$/i.test(job.when) &&
      "The range runs on to Sunday here. Some crons take it for an empty range.",
  ];
  return caveats.filter((caveat) => caveat !== false);
}

export function convertCrontab(text: string, host: Host): { schedules: FileEntry[]; notes: Note[] } {
  checkTimeZone(host.timeZone);
  const schedules: FileEntry[] = [];
  const notes: Note[] = [];
  const variables = new Variables();
  const nameOf = namer();
  let size = 0;

  for (const [index, raw] of text.split(/\r\n?|\n/).entries()) {
    const note = (message: string, isFault = false): void =>
      void notes.push({ line: index + 1, message, isFault });
    const line = readLine(raw, host.systemUser !== undefined);
    if (line.kind === "unreadable") note(`Not imported. ${line.cause}`, true);
    if (line.kind === "variable") {
      const message = variables.set(line);
      if (message) note(message);
    }
    if (line.kind !== "job") continue;
    if (line.when.toLowerCase() === "@reboot") {
      note("Not imported. @reboot names no time: start the command from a service manager.");
      continue;
    }
    try {
      const entry = entryOf(line, variables, host, nameOf);
      schedules.push(entry);
      size += Buffer.byteLength(JSON.stringify({ schedules: [entry] }, null, 2));
      caveatsOf(line, host).forEach((caveat) => note(caveat));
    } catch (error) {
      if (!isTickbookError(error)) throw error;
      note(`Not imported. ${error.message}`, true);
    }
    if (size > maxFileBytes) {
      throw new TickbookError(
        "too_large",
        `By line ${index + 1}, the schedules file passes its limit of 20 MB.`,
      );
    }
  }
  return { schedules, notes };
}
