import { unwatchFile, watchFile } from "node:fs";

/** Polling also sees an editor that saves by renaming, and a folder that is mounted into a container. */
const polling = { interval: 250, persistent: false };

/** Calls `load`, which must not throw, whenever a file that it was told of is saved. */
export class FileWatch {
  isStopped = false;
  readonly #load: () => Promise<void>;
  readonly #watched = new Set<string>();
  #loads = Promise.resolve();
  #isWaiting = false;

  constructor(load: () => Promise<void>) {
    this.#load = load;
  }

  readonly add = (file: string): void => {
    if (this.isStopped || this.#watched.has(file) || file.includes("node_modules")) return;
    this.#watched.add(file);
    watchFile(file, polling, this.loadInTurn);
  };

  /** So that older code is never declared over newer. Files that are saved together share a load. */
  readonly loadInTurn = (): Promise<void> => {
    if (this.#isWaiting) return this.#loads;
    this.#isWaiting = true;
    return (this.#loads = this.#loads.then(() => {
      this.#isWaiting = false;
      return this.#load();
    }));
  };

  readonly stop = (): void => {
    this.isStopped = true;
    for (const file of this.#watched) unwatchFile(file, this.loadInTurn);
  };
}
