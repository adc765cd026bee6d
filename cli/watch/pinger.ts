import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";

const timeoutMs = 5000;
const retryDelaysMs = [500, 2000];

/** Reports one run. Its errors never quote the URL, which is a secret. */
export class Pinger {
  readonly #url: string;
  /** With it, a ping can be sent again at no risk. */
  readonly #run = randomUUID();

  constructor(url: string) {
    this.#url = url.trim();
  }

  /** Gives why it could not be delivered, or nothing. */
  async send(signal: "start" | number, log?: Buffer): Promise<string | undefined> {
    const url = URL.parse(this.#url);
    if (!url || !/^https?:$/.test(url.protocol) || url.username) {
      return "the ping URL is not a plain http or https URL";
    }
    url.pathname = `${url.pathname.replace(/\/+$/, "")}/${signal}`;
    url.searchParams.set("run", this.#run);
    let failure = await this.#try(url, log);
    for (const delayMs of retryDelaysMs) {
      if (!failure?.mayPass) break;
      await setTimeout(delayMs);
      failure = await this.#try(url, log);
    }
    return failure?.cause;
  }

  async #try(url: URL, log: Buffer | undefined): Promise<{ cause: string; mayPass: boolean } | undefined> {
    try {
      const response = await fetch(url, {
        method: "POST",
        body: log && new Uint8Array(log),
        // A redirect may lead to a sign-in page's 200.
        redirect: "manual",
        signal: AbortSignal.timeout(timeoutMs),
      });
      await response.body?.cancel();
      const { ok, status } = response;
      const hint = status === 404 ? ", so the URL is wrong or has been replaced" : "";
      return ok
        ? undefined
        : { cause: `the server answered ${status}${hint}`, mayPass: status >= 500 || status === 429 };
    } catch (error) {
      return {
        cause: `the request failed (${Object(error).cause?.code ?? Object(error).name})`,
        mayPass: true,
      };
    }
  }
}
