import postgres from "postgres";
import { expect, onTestFinished, test } from "vitest";
import { startPostgres } from "./postgres.ts";

test("a throwaway server keeps committed rows through a crash", async () => {
  const server = await startPostgres();
  onTestFinished(server.stop);
  const url = await server.createDatabase();
  const before = postgres(url);
  await before`create table kept as select 7 as n`;
  await before.end();

  await server.restart({ crash: true });

  const after = postgres(url);
  onTestFinished(() => after.end());
  expect([...(await after`select n from kept`)]).toEqual([{ n: 7 }]);
});
