import { customType, pgSchema } from "drizzle-orm/pg-core";

/** Not exported from the index: the migrator creates the schema itself, to keep its journal there. */
export const tickbook = pgSchema("tickbook");

/** Kept to milliseconds, as a Date has them. */
export const instant = customType<{ data: Date; driverData: string }>({
  dataType: () => "timestamp (3) with time zone",
  toDriver: (date) => date.toISOString(),
  fromDriver: (text) => new Date(text),
});
