// A transaction that belongs to the caller. Clients are known by their shape, so none is a dependency.
import type { Execute, RawResult } from "./connection.ts";
import { ormOn, sessionOn, type Database } from "./database.ts";

interface PostgresJs {
  typed(value: string | null, oid: number): unknown;
  unsafe(
    text: string,
    values: unknown[],
  ): { values(): Promise<unknown[][] & { columns?: { name: string; type: number }[] | null }> };
}

interface Prisma {
  $queryRawUnsafe(text: string, ...values: unknown[]): Promise<object[]>;
}

interface Queryable {
  query(
    text: string,
    values: unknown[],
  ): Promise<object[] | { rows: object[]; fields?: { name: string; dataTypeID?: number }[] }>;
}

const typeIds = { bigint: 20, unknown: 705, instant: 1184 };

/** An application may have told its client to read these types in its own way, as Drizzle does. */
function asUsual(value: unknown, typeId?: number): unknown {
  if (value === null) return null;
  if (typeof value === "bigint" || typeId === typeIds.bigint) return String(value);
  return typeId === typeIds.instant ? new Date(value as string) : value;
}

function resultOf(columns: { name: string; type?: number }[], rows: unknown[][]): RawResult {
  return {
    columns,
    rows: rows.map((row) => row.map((value, index) => asUsual(value, columns[index]?.type))),
  };
}

function resultOfObjects(answer: Awaited<ReturnType<Queryable["query"]>>): RawResult {
  const { rows, fields = [] } = Array.isArray(answer) ? { rows: answer } : answer;
  const typeOf = (name: string): number | undefined =>
    fields.find((field) => field.name === name)?.dataTypeID;
  const columns = Object.keys(rows[0] ?? {}).map((name) => ({ name, type: typeOf(name) }));
  return resultOf(columns, rows.map(Object.values));
}

function asText(value: unknown): string | null {
  return value === null ? null : String(value);
}

function executeOn(client: object): Execute | undefined {
  if ("unsafe" in client) {
    const on = client as PostgresJs;
    return async (text, values) => {
      const typed = values.map((value) => on.typed(asText(value), typeIds.unknown));
      const rows = await on.unsafe(text, typed).values();
      return resultOf(rows.columns ?? [], rows);
    };
  }
  if ("$queryRawUnsafe" in client) {
    return async (text, values) =>
      resultOfObjects(await (client as Prisma).$queryRawUnsafe(text, ...values.map(asText)));
  }
  if (typeof (client as Queryable).query !== "function") return undefined;
  return async (text, values) => resultOfObjects(await (client as Queryable).query(text, values.map(asText)));
}

/** The pools of node-postgres, postgres.js and Prisma, which would send each statement on its own. */
function isPool(client: Record<string, unknown>): boolean {
  return "totalCount" in client || "listen" in client || typeof client.$disconnect === "function";
}

export interface Borrowed {
  /** The driver's own object, which is the same for all wrappers of one transaction. */
  client: object;
  /** Its `transaction` neither begins nor ends one, and never runs its work twice. */
  database: Database;
}

export function borrow(given: unknown, own: Database): Borrowed | "pool" | "unknown" {
  const client = Object(Object(given).session?.client ?? given);
  const execute = executeOn(client);
  if (!execute) return "unknown";
  if (isPool(client)) return "pool";
  const session = sessionOn(execute, () => own.now);
  const rest: Omit<Database, keyof typeof session> = {
    kind: own.kind,
    transaction: (work) => work(session),
    orm: ormOn(execute),
    close: async () => {},
  };
  return { client, database: Object.assign(session, rest) };
}
