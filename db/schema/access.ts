// Better Auth dictates the first four tables, with columns for ways of signing in that Tickbook does not offer.
import { boolean, check, cidr, index, json, sql, text } from "../drizzle.ts";
import { roles } from "../vocabulary.ts";
import { instant, isOneOf, tickbook } from "./columns.ts";

/** The owners to whose schedules an operator is limited. Null for no limit. */
const owners = { owners: json().$type<string[]>() };

const stamps = { createdAt: instant().notNull(), updatedAt: instant().notNull() };

export const users = tickbook.table(
  "users",
  {
    id: text().primaryKey(),
    name: text().notNull(),
    email: text().notNull().unique(),
    emailVerified: boolean().notNull().default(false),
    image: text(),
    role: text({ enum: roles }).notNull(),
    ...owners,
    ...stamps,
  },
  (table) => [check("users_role", isOneOf(table.role, roles))],
);

const ownedByUser = {
  id: text().primaryKey(),
  userId: text()
    .notNull()
    .references(() => users.id, { onDelete: "cascade" }),
};

export const credentials = tickbook.table(
  "credentials",
  {
    ...ownedByUser,
    accountId: text().notNull(),
    providerId: text().notNull(),
    /** A salted hash. */
    password: text(),
    accessToken: text(),
    refreshToken: text(),
    idToken: text(),
    accessTokenExpiresAt: instant(),
    refreshTokenExpiresAt: instant(),
    scope: text(),
    ...stamps,
  },
  (table) => [index("credentials_by_user").on(table.userId)],
);

export const sessions = tickbook.table(
  "sessions",
  {
    ...ownedByUser,
    token: text().notNull().unique(),
    expiresAt: instant().notNull(),
    ipAddress: text(),
    userAgent: text(),
    /** JSON text of what the provider last said, for a session that began by single sign-on. */
    sso: text(),
    ...stamps,
  },
  (table) => [index("sessions_by_user").on(table.userId)],
);

export const verifications = tickbook.table("verifications", {
  id: text().primaryKey(),
  identifier: text().notNull(),
  value: text().notNull(),
  expiresAt: instant().notNull(),
  ...stamps,
});

/** What all nodes need in order to read each other's cookies. The first that asks writes it. */
export const cookieKeys = tickbook.table(
  "cookie_keys",
  {
    isOnlyRow: boolean().primaryKey().default(true),
    cookiePrefix: text().notNull(),
    secret: text().notNull(),
  },
  () => [check("cookie_keys_one_row", sql`is_only_row`)],
);

/** Recent attempts that failed, or are still being checked. */
export const signInAttempts = tickbook.table(
  "sign_in_attempts",
  { email: text().notNull(), network: cidr().notNull(), at: instant().notNull() },
  (table) => [
    index("sign_in_attempts_by_email").on(table.email),
    index("sign_in_attempts_by_network").on(table.network),
  ],
);

export const tokens = tickbook.table(
  "tokens",
  {
    name: text().primaryKey(),
    role: text({ enum: roles }).notNull(),
    ...owners,
    hash: text().notNull().unique(),
    createdBy: text().notNull(),
    createdAt: instant().notNull(),
    expiresAt: instant(),
    lastUsedAt: instant(),
  },
  (table) => [check("tokens_role", isOneOf(table.role, roles))],
);
