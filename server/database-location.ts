import { resolve } from "node:path";

export type DatabaseLocation = { databaseUrl: string } | { dataDir: string };

export const defaultDataDir = ".tickbook";

/** PostgreSQL where DATABASE_URL is set, and otherwise the embedded database. */
export function databaseLocation(dataDir = defaultDataDir): DatabaseLocation {
  const databaseUrl = process.env.DATABASE_URL?.trim();
  return databaseUrl ? { databaseUrl } : { dataDir: resolve(dataDir) };
}

/** Names the database for people, without its credentials. */
export function describeLocation(location: DatabaseLocation): string {
  if ("dataDir" in location) return `the embedded database in ${location.dataDir}`;
  const url = URL.parse(location.databaseUrl);
  return url?.host ? `PostgreSQL at ${url.host}${url.pathname}` : "PostgreSQL";
}
