import { readdirSync, readFileSync } from "node:fs";
import { generateDrizzleJson, generateMigration } from "drizzle-kit/api";
import { expect, test } from "vitest";
import { migrationFiles } from "./migrations/embedded.ts";
import * as schema from "./schema/index.ts";

const folder = new URL("migrations/", import.meta.url);
const read = (path: string) => readFileSync(new URL(path, folder), "utf8");

test("the embedded migrations are the SQL files", () => {
  const files = readdirSync(folder).filter((name) => name.endsWith(".sql"));
  expect(migrationFiles.map(({ tag, lines }) => [`${tag}.sql`, lines.join("\n")])).toEqual(
    files.sort().map((name) => [name, read(name)]),
  );
});

test("the migrations are up to date with the schema", async () => {
  const newest = JSON.parse(read(`meta/${migrationFiles.at(-1)!.tag.slice(0, 4)}_snapshot.json`));
  expect(
    await generateMigration(newest, generateDrizzleJson(schema, newest.id, undefined, "snake_case")),
  ).toEqual([]);
});
