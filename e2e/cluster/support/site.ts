import { join } from "node:path";
import type { TickbookConfig } from "../../../scheduler/index.ts";
import { spawnTickbook, type RunningCommand } from "../../support/command.ts";
import { checkout, createProject, writeFiles, type Files } from "../../support/project.ts";
import { journalFile, readJournal, type JournalEntry } from "./journal.ts";

export interface ClusterNode extends RunningCommand {
  name: string;
}

export interface NodeOptions {
  /** Everything but the job types, which node.config.js has. */
  config?: Omit<TickbookConfig, "jobs">;
  env?: Record<string, string>;
}

const configUrl = new URL("node.config.js", import.meta.url);
// Unlike bin/tickbook.js, it does not ask for the dashboard's build, which a worker never uses.
const bin = join(checkout, "dist/cli/main.js");

/** Kills the node, and fails if it had already ended by itself. */
export async function kill(node: ClusterNode): Promise<void> {
  const { exitCode } = await node.stop("SIGKILL");
  if (exitCode !== undefined) throw new Error(`${node.name} had exited with ${exitCode}:\n${node.output()}`);
}

/** Sends SIGTERM, and fails unless the node ends cleanly. */
export async function terminate(node: ClusterNode): Promise<void> {
  const { exitCode } = await node.stop("SIGTERM");
  if (exitCode !== 0) throw new Error(`${node.name} did not stop cleanly:\n${node.output()}`);
}

/** A folder in which `tickbook worker` processes run, all on one database. */
export class Site {
  readonly nodes: ClusterNode[] = [];
  readonly #project = createProject({
    [journalFile]: "",
    "tickbook.config.mjs": `export { default } from ${JSON.stringify(configUrl)};`,
  });
  readonly #databaseUrl: string | undefined;

  /** Without a URL, the database is the embedded one. */
  constructor(databaseUrl: string | undefined) {
    this.#databaseUrl = databaseUrl;
  }

  get folder(): string {
    return this.#project.folder;
  }

  /** Resolves once the node has joined. */
  async start({ config = {}, env }: NodeOptions = {}): Promise<ClusterNode> {
    const name = `node-${this.nodes.length + 1}`;
    this.write({ [`${name}.json`]: JSON.stringify(config) });
    const identity = {
      DATABASE_URL: this.#databaseUrl,
      NODE_NAME: name,
      NODE_JOURNAL: journalFile,
    };
    const node = {
      name,
      ...spawnTickbook(["worker"], { bin, cwd: this.folder, env: { ...identity, ...env } }),
    };
    this.nodes.push(node);
    await node.printed(/Tickbook is running/);
    return node;
  }

  startMany(count: number, options?: NodeOptions): Promise<ClusterNode[]> {
    return Promise.all(Array.from({ length: count }, () => this.start(options)));
  }

  journal(wanted?: Partial<JournalEntry>): JournalEntry[] {
    return readJournal(this.folder, wanted);
  }

  write(files: Files): void {
    writeFiles(this.folder, files);
  }

  /** Lets one attempt of a held job finish. */
  release({ jobId, attempt }: Pick<JournalEntry, "jobId" | "attempt">): void {
    this.write({ [`release-${jobId}-${attempt}`]: "" });
  }

  /** Lets every job of the type finish, from now on. */
  releaseAll(job: string): void {
    this.write({ [`release-${job}`]: "" });
  }

  async close(): Promise<void> {
    await Promise.all(this.nodes.map((node) => node.stop("SIGKILL")));
    this.#project.remove();
  }
}
