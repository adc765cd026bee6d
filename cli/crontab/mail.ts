// cron mails MAILTO. Here its addresses become the owner of the lines below, with a route to them.
import { nameSchema } from "../../scheduler/fields.ts";
import { mailAddressSchema } from "../../scheduler/incidents/alerts/settings.ts";
import type { VariableLine } from "./lines.ts";

export interface MailAlerts {
  smtpUrl: string;
  emailFrom?: string;
  routes: { match: { owner: string }; email: string | string[]; includeErrors: true }[];
}

/** Where cron's own mail goes. */
const smtpUrl = "smtp://localhost:25";

/** A bare name is an account on this host. */
function addressOf(word: string): string | undefined {
  return mailAddressSchema.safeParse(word.includes("@") ? word : `${word}@localhost`).data;
}

export class Mail {
  readonly #routes = new Map<string, string[]>();
  #addresses: string[] = [];
  #sender: string | undefined;

  /** Returns what the user should know about it, if anything. */
  set({ name, value }: VariableLine): string | undefined {
    const addresses = value
      .split(/[\s,]+/)
      .filter(Boolean)
      .map(addressOf);
    const known = addresses.filter((address) => address !== undefined);
    const isReadable = known.length === addresses.length;
    if (name === "MAILTO") this.#addresses = isReadable ? [...new Set(known)] : [];
    else if (isReadable) this.#sender ??= known[0];
    if (!isReadable) return `${name} is not carried over, since it holds something other than addresses.`;
    if (name !== "MAILTO" || known.length === 0) return undefined;
    return (
      `MAILTO becomes an owner, and a route by mail through ${smtpUrl}. Try it with "tickbook alerts test". ` +
      'It is told of failures and missed ticks, where cron mailed any output: "failOnOutput" makes output a failure.'
    );
  }

  /** For a job under the MAILTO in force. */
  takeOwner(): string | undefined {
    const [first] = this.#addresses;
    if (first === undefined) return undefined;
    const owner =
      nameSchema.safeParse(this.#addresses.join(", ")).data ??
      `${first.slice(0, 150)} and others (${this.#addresses.length})`;
    this.#routes.set(owner, this.#addresses);
    return owner;
  }

  get alerts(): MailAlerts | undefined {
    if (this.#routes.size === 0) return undefined;
    const routes = [...this.#routes].map(([owner, addresses]) => ({
      match: { owner },
      email: addresses.length > 1 ? addresses : addresses[0]!,
      includeErrors: true as const,
    }));
    return { smtpUrl, emailFrom: this.#sender, routes };
  }
}
