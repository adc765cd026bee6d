// Copies the migrations into a module, so that they survive any bundler that the library passes through.
import { readFileSync, writeFileSync } from "node:fs";

const folder = new URL("../db/migrations/", import.meta.url);

function read(path: string): string {
  return readFileSync(new URL(path, folder), "utf8");
}

const journal = JSON.parse(read("meta/_journal.json")) as { entries: { tag: string }[] };
const migrations = journal.entries.map(({ tag }) => ({ tag, lines: read(`${tag}.sql`).split("\n") }));

writeFileSync(
  new URL("embedded.ts", folder),
  `// Written by \`npm run db:generate\` from the SQL files beside it.
export const migrationFiles: { tag: string; lines: string[] }[] = ${JSON.stringify(migrations, null, 2)};
`,
);
