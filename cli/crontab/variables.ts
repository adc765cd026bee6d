import type { VariableLine } from "./lines.ts";

const noMail = "Tickbook sends no mail. Output is the job's log, and alerts tell of failures.";

/** Variables that speak to cron and not to the command, with why each is left behind. */
const leftBehind = new Map([
  ["MAILTO", noMail],
  ["MAILFROM", noMail],
  ["CONTENT_TYPE", noMail],
  ["CONTENT_TRANSFER_ENCODING", noMail],
  ["RANDOM_DELAY", "Jobs start on their tick."],
  ["LOGNAME", "cron ignores it too."],
]);

/** The variables in force at a line of a crontab. */
export class Variables {
  readonly #values = new Map<string, string>();
  /** The value of CRON_TZ, where it has one. */
  timeZone: string | undefined;

  /** Returns what the user should know about it, if anything. */
  set({ name, value }: VariableLine): string | undefined {
    if (leftBehind.has(name)) return `${name} is not carried over. ${leftBehind.get(name)}`;
    if (name === "CRON_TZ") {
      this.timeZone = value || undefined;
      return "CRON_TZ sets the zone of the lines below. Debian's cron ignores it, so there they ran in the host's zone.";
    }
    this.#values.set(name, value);
    return name === "TZ"
      ? "TZ reaches the commands but, as in cron, does not change when they run."
      : undefined;
  }

  /** The options of a command job that follow from them. */
  commandOptions(home: string): { shell?: string; cwd: string; env?: Record<string, string> } {
    return {
      shell: this.#values.get("SHELL") || undefined,
      cwd: this.#values.get("HOME") || home,
      env: this.#values.size > 0 ? Object.fromEntries(this.#values) : undefined,
    };
  }
}
