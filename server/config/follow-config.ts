// The package's `tickbook/dev`.
import { unwatchFile, watchFile } from "node:fs";
import { basename, resolve } from "node:path";
import type { Tickbook } from "../../scheduler/api.ts";
import { messageOf } from "../../scheduler/errors.ts";
import { importConfig } from "./config-module.ts";

/** Polling also sees an editor that saves by renaming, and a folder that is mounted into a container. */
const polling = { interval: 250, persistent: false };

/**
 * For development: declares a config's jobs and schedules now, and again whenever it or a file that it imports is
 * saved. Resolves to a function that stops it.
 */
export async function followConfig(tickbook: Pick<Tickbook, "declare">, path: string): Promise<() => void> {
  const watched = new Set<string>();
  let loads = Promise.resolve();
  let isWaiting = false;
  let isStopped = false;

  function watch(file: string): void {
    if (isStopped || watched.has(file) || file.includes("node_modules")) return;
    watched.add(file);
    watchFile(file, polling, loadInTurn);
  }

  async function load(): Promise<void> {
    isWaiting = false;
    try {
      const { jobs, schedules, calendars } = await importConfig(resolve(path), watch);
      if (!isStopped) await tickbook.declare({ jobs, schedules, calendars });
    } catch (error) {
      console.error(
        `tickbook: Edits to ${basename(path)} and its jobs are not in force. ${messageOf(error)}`,
      );
    }
  }

  /** So that older code is never declared over newer. Files that are saved together share a load. */
  function loadInTurn(): void {
    if (!isWaiting) loads = loads.then(load);
    isWaiting = true;
  }

  watch(resolve(path));
  loadInTurn();
  await loads;
  return () => {
    isStopped = true;
    for (const file of watched) unwatchFile(file, loadInTurn);
  };
}
