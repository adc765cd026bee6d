import { setImmediate } from "node:timers/promises";
import { PGlite, types, type Results } from "@electric-sql/pglite";
import { drizzle } from "drizzle-orm/pglite";
import { DatabaseError, type Connection, type RawResult } from "./connection.ts";
import { takeDataDirectory, type DataDirectory } from "./data-directory.ts";

async function readResult(result: unknown): Promise<RawResult> {
  // PGlite answers without leaving the event loop's turn, so a run of queries would starve every timer.
  await setImmediate();
  const { rows, fields } = result as Results<Record<string, unknown>>;
  return { rows, columns: fields.map(({ name, dataTypeID }) => ({ name, typeId: dataTypeID })) };
}

async function start(directory: DataDirectory | undefined): Promise<PGlite> {
  try {
    // 64-bit integers come as text, as they do from postgres.js.
    return await PGlite.create({ dataDir: directory?.databasePath, parsers: { [types.INT8]: String } });
  } catch (error) {
    directory?.release();
    const place = directory?.databasePath ?? "memory";
    throw new DatabaseError(`Cannot open the embedded database in ${place}: ${String(error)}`, {
      cause: error,
    });
  }
}

/** Without a directory, the database lives in memory. */
export async function openEmbedded(dataDir?: string): Promise<Connection> {
  const directory = dataDir === undefined ? undefined : takeDataDirectory(dataDir);
  const client = await start(directory);
  directory?.markInitialised();
  return {
    kind: "embedded",
    orm: drizzle(client, { casing: "snake_case" }),
    readResult,
    async close() {
      await client.close();
      directory?.release();
    },
  };
}
