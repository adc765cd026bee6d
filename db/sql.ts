// Fragments that carry values to either driver in the same way: as text, read by the server. A parameter takes
// its type directly, since a cast from `text` would be done again for every row.
import { CasingCache } from "drizzle-orm/casing";
import { sql, type BuildQueryConfig, type Query, type SQL } from "drizzle-orm/sql/sql";

export type ColumnType = "bigint" | "boolean" | "float8" | "integer" | "json" | "text" | "timestamptz";

/** A `json` value is given as its JSON text. */
type Value = string | number | boolean | Date | null | undefined;

const dialect: BuildQueryConfig = {
  casing: new CasingCache(),
  escapeName: (name) => `"${name.replaceAll('"', '""')}"`,
  escapeParam: (index) => `$${index + 1}`,
  escapeString: (text) => `'${text.replaceAll("'", "''")}'`,
};

export function compile(statement: SQL): Query {
  return statement.toQuery(dialect);
}

export function instant(date: Date): SQL {
  return sql`${date.toISOString()}::timestamptz`;
}

export function jsonValue(value: unknown): SQL {
  return sql`${JSON.stringify(value)}::json`;
}

/** An interval, from a number or from SQL that gives one. */
export function milliseconds(count: number | SQL): SQL {
  return sql`(${count}::float8 * interval '1 millisecond')`;
}

/** An instant or an interval as a number of milliseconds. */
export function inMilliseconds(time: SQL): SQL {
  return sql`round(date_part('epoch', ${time}) * 1000)`;
}

function arrayElement(value: Value): string {
  if (value === null || value === undefined) return "NULL";
  if (typeof value === "string") return `"${value.replace(/["\\]/g, "\\$&")}"`;
  return value instanceof Date ? value.toISOString() : String(value);
}

export function arrayOf(type: ColumnType, values: readonly Value[]): SQL {
  return sql`${`{${values.map(arrayElement).join(",")}}`}::${sql.raw(type)}[]`;
}

export type Columns<Row> = { [Key in keyof Row as Row[Key] extends Value ? Key : never]?: ColumnType };

function snakeCase(key: string): string {
  return key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

export function columnList(columns: object): SQL {
  return sql.raw(Object.keys(columns).map(snakeCase).join(", "));
}

/** Objects as a table for a FROM clause, with snake_case columns and their position from 1 as `ordinal`. */
export function tableOf<Row>(alias: string, rows: readonly Row[], columns: NoInfer<Columns<Row>>): SQL {
  const arrays = Object.entries(columns).map(([key, type]) =>
    arrayOf(
      type as ColumnType,
      rows.map((row) => row[key as keyof Row] as Value),
    ),
  );
  const names = columnList(columns);
  return sql`unnest(${sql.join(arrays, sql`, `)}) with ordinality as ${sql.raw(alias)} (${names}, ordinal)`;
}

/** The conditions that are given, joined by AND. */
export function allOf(...conditions: (SQL | false | undefined | "")[]): SQL {
  const given = conditions.filter((condition): condition is SQL => Boolean(condition));
  return given.length === 0 ? sql`true` : sql`(${sql.join(given, sql`) and (`)})`;
}

export interface Window {
  limit: number;
  offset: number;
}

export function windowed({ limit, offset }: Window): SQL {
  return sql`limit ${limit} offset ${offset}`;
}

/** Waits for the named lock, which the end of the transaction releases. */
export function advisoryLock(name: string): SQL {
  return sql`select pg_advisory_xact_lock(hashtextextended(${`tickbook:${name}`}, 0))`;
}
