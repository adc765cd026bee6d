import { readNow, type Session } from "../../../db/database.ts";
import { listLabelsByName, listLabelsByRoute } from "../../../db/queries/incidents/labels.ts";
import { queueAlerts } from "../../../db/queries/incidents/outbox.ts";
import { isInFlux } from "../../../db/queries/incidents/runs.ts";
import { lockTold, saveTold } from "../../../db/queries/incidents/told.ts";
import type { Context } from "../../runtime/context.ts";
import { Loop } from "../../runtime/loop.ts";
import { findIncidents } from "../find.ts";
import type { Incident } from "../incident.ts";
import { keyOf } from "./compare.ts";
import { writeLetters } from "./letters.ts";
import type { Receiver } from "./receivers.ts";
import { route, type Situation } from "./routing.ts";

const lookAgainMs = 2000;
const longestHoldMs = 20_000;

interface Look {
  result: "quiet" | "held" | "queued";
  /** Until the next incident is worth an alert. */
  nextInMs: number;
}

/** Looks for incidents and recoveries, and puts them in the outbox in the transaction that marks them as told. */
export class Watcher {
  readonly loop: Loop;
  readonly #context: Context;
  readonly #receivers: Receiver[];
  #holdingSinceMs: number | undefined;
  #firstSeenMs = new Map<string, number>();

  constructor(context: Context, receivers: Receiver[], onQueued: () => void) {
    this.#context = context;
    this.#receivers = receivers;
    this.loop = new Loop(context, {
      name: "alert watcher",
      pollMs: () => context.settings.pollInterval,
      step: async () => {
        const { result, nextInMs } = await context.database.transaction((session) => this.#look(session));
        if (result === "queued") onQueued();
        this.#holdingSinceMs =
          result === "held" ? (this.#holdingSinceMs ?? context.clock.elapsedMs()) : undefined;
        if (result === "held") return lookAgainMs;
        return nextInMs === Infinity ? null : Math.max(nextInMs, lookAgainMs);
      },
    });
    context.signals.on("nodes", this.loop.wake);
  }

  async #look(session: Session): Promise<Look> {
    const { settings, clock, nodeId } = this.#context;
    const app = settings.app ?? "";
    const told = await lockTold(session, app);
    const incidents = this.#confirmed(await findIncidents(session, { app }, nodeId));
    const now = await readNow(session);
    const routing = route(this.#receivers, {
      incidents,
      told,
      labelsOf: await this.#readLabels(session, incidents),
      origin: `${settings.environment ?? ""} ${app}`,
      nowMs: now.getTime(),
    });
    const nextInMs = incidents.reduce(
      (soonest, { alertInMs }) => (alertInMs > 0 ? Math.min(soonest, alertInMs) : soonest),
      routing.nextInMs,
    );
    const hasNews = routing.mailings.length > 0;

    // News waits a little for the rest of its kind, so that one outage is one digest.
    if (hasNews && clock.elapsedMs() - (this.#holdingSinceMs ?? Infinity) < longestHoldMs) {
      const unresolvable = incidents.flatMap(({ kind, subject }) => (kind === "unresolvable" ? subject : []));
      if (await isInFlux(session, unresolvable)) return { result: "held", nextInMs };
    }
    await saveTold(session, app, routing.changed, routing.gone);
    if (hasNews) {
      await queueAlerts(session, app, await writeLetters(session, routing.mailings, settings, now));
    }
    return { result: hasNews ? "queued" : "quiet", nextInMs };
  }

  /** Puts off the alerts of incidents that this node has not yet seen for long enough. */
  #confirmed(incidents: Incident[]): Incident[] {
    const nowMs = this.#context.clock.elapsedMs();
    const seenBefore = this.#firstSeenMs;
    this.#firstSeenMs = new Map();
    return incidents.map((incident) => {
      if (incident.confirmMs === undefined) return incident;
      const sinceMs = seenBefore.get(keyOf(incident)) ?? nowMs;
      this.#firstSeenMs.set(keyOf(incident), sinceMs);
      return { ...incident, alertInMs: sinceMs + incident.confirmMs - nowMs };
    });
  }

  /** An incident of a queue concerns every schedule that uses it. Without routes, nothing is read. */
  async #readLabels(session: Session, found: Incident[]): Promise<Situation["labelsOf"]> {
    const incidents = this.#context.settings.alerts.routes?.length ? found : [];
    const byName = await listLabelsByName(
      session,
      incidents.flatMap(({ scheduleName }) => scheduleName ?? []),
    );
    const byRoute = await listLabelsByRoute(
      session,
      incidents.flatMap(({ queue }) => queue ?? []),
    );
    return ({ scheduleName, job, queue }) => [
      ...[byName.get(scheduleName ?? "") ?? []].flat(),
      ...(queue === undefined
        ? []
        : byRoute.filter((used) => used.queue === queue && used.job === (job ?? used.job))),
    ];
  }
}
