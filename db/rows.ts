import type { RawResult } from "./connection.ts";

const timestamptzTypeId = 1184;

function camelCase(name: string): string {
  return name.replace(/_(.)/g, (_match, letter: string) => letter.toUpperCase());
}

/** Gives rows camelCase keys and Dates, which Drizzle leaves undone for raw queries. */
export function readRows<Row>({ columns, rows }: RawResult): Row[] {
  const fields = columns.map(({ name, typeId }) => ({
    name,
    key: camelCase(name),
    isInstant: typeId === timestamptzTypeId,
  }));
  return rows.map((raw) => {
    const row: Record<string, unknown> = {};
    for (const { name, key, isInstant } of fields) {
      const value = raw[name];
      row[key] = isInstant && value !== null ? new Date(value as string) : value;
    }
    return row as Row;
  });
}
