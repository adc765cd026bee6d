import { endAllLeases } from "../../db/queries/jobs/leases.ts";
import {
  beat,
  deleteAllNodes,
  deleteNode,
  registerNode,
  type NodeCondition,
} from "../../db/queries/system/nodes.ts";
import type { DeclarationProblem } from "../../db/vocabulary.ts";
import { describeProblem, withoutCircles, type CheckedDeclarations } from "../declarations/check.ts";
import { reconcile } from "../declarations/reconcile.ts";
import { receiversOf } from "../incidents/alerts/receivers.ts";
import type { Context } from "../runtime/context.ts";
import { Loop } from "../runtime/loop.ts";
import { withStoredLinks } from "../schedules/references.ts";
import { checkStamp } from "./environment.ts";

interface HeartbeatHost {
  rescue(): Promise<void>;
  condition(): NodeCondition;
  /** The database has come to belong to another environment. */
  onRestamped(): void;
}

/** Keeps this node on the roster, and acts on the departure of others. */
export class Heartbeat {
  readonly loop: Loop;
  readonly #context: Context;
  readonly #host: HeartbeatHost;
  readonly #intervalMs: number;
  #declarations: CheckedDeclarations = {
    definitions: [],
    calendars: { good: [], names: [] },
    places: new Map(),
    problems: [],
  };
  #roster: string | null = null;
  #lastBeatMs = 0;
  #judgesOthersFromMs = 0;

  constructor(context: Context, host: HeartbeatHost) {
    this.#context = context;
    this.#host = host;
    this.#intervalMs = context.settings.lease / 3;
    this.loop = new Loop(context, {
      name: "heartbeat",
      step: () => this.#step(),
      pollMs: () => this.#intervalMs,
    });
    context.signals.on("nodes", this.loop.wake);
  }

  async join(declarations: CheckedDeclarations): Promise<void> {
    const { database } = this.#context;
    // The directory's lock proves that whoever was here before is gone.
    if (database.kind === "embedded") {
      await deleteAllNodes(database);
      await endAllLeases(database);
    }
    await this.declare(declarations);
  }

  async declare(checked: CheckedDeclarations): Promise<void> {
    const { database, logger, signals } = this.#context;
    const declarations = withoutCircles(checked, await withStoredLinks(database, checked.definitions));
    for (const problem of declarations.problems) {
      logger.error(
        { place: problem.place, schedule: problem.name },
        `Bad schedule at ${describeProblem(problem)}`,
      );
    }
    this.#declarations = declarations;
    await this.#register();
    const names = new Set(declarations.definitions.map(({ name }) => name));
    this.#roster = await reconcile(this.#context, names, declarations.calendars);
    signals.send("nodes");
  }

  async reportUnreadFile(problem: DeclarationProblem): Promise<void> {
    const others = this.#declarations.problems.filter(({ unreadNames }) => !unreadNames);
    this.#declarations = { ...this.#declarations, problems: [problem, ...others] };
    await this.#register();
    this.#context.signals.send("nodes");
  }

  async leave(): Promise<void> {
    const { database, nodeId, signals } = this.#context;
    await this.loop.stop();
    await deleteNode(database, nodeId);
    signals.send("nodes");
  }

  async #register(): Promise<void> {
    const { database, settings, nodeId, types, clock } = this.#context;
    const node = {
      id: nodeId,
      app: settings.app ?? "",
      concurrency: settings.concurrency,
      queues: settings.queues ?? null,
      jobTypes: [...types.keys()],
      receivers: receiversOf(settings).map(({ name }) => name),
      declarations: this.#declarations.definitions,
      declarationProblems: this.#declarations.problems,
    };
    await registerNode(database, node, settings.lease);
    this.#lastBeatMs ||= clock.elapsedMs();
  }

  async #step(): Promise<number | void> {
    const { database, nodeId, settings, signals, clock } = this.#context;
    const news = await beat(database, nodeId, settings.lease, {
      hears: signals.hears,
      ...this.#host.condition(),
    });
    const { environment } = settings;
    if (news?.stamp !== (environment ?? null) && (await checkStamp(database, environment))) {
      return this.#host.onRestamped();
    }
    if (!news) {
      await this.#register();
      return 0;
    }

    // What kept this node from the database may have kept the others too: they get time to come back.
    const nowMs = clock.elapsedMs();
    if (nowMs - this.#lastBeatMs > 2 * this.#intervalMs) this.#judgesOthersFromMs = nowMs + this.#intervalMs;
    this.#lastBeatMs = nowMs;
    if (nowMs < this.#judgesOthersFromMs) return;

    if (news.hasLapsedJobs) await this.#host.rescue();
    if (news.roster !== this.#roster) {
      this.#roster = await reconcile(this.#context, new Set(), this.#declarations.calendars);
    }
    this.#lastBeatMs = clock.elapsedMs();
  }
}
