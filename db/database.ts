import { DrizzleQueryError, sql, type SQL } from "drizzle-orm";
import type { Connection, Orm } from "./connection.ts";
import { readRows } from "./rows.ts";
import { instant } from "./sql.ts";

/** Somewhere to run statements: the pool, or one transaction. */
export interface Session {
  readonly orm: Orm;
  /** The time, as SQL: the database's clock, or the one that a test injected. */
  readonly now: SQL;
  /** Keys come in camelCase, instants as Dates, and 64-bit integers as text. */
  query<Row = never>(statement: SQL): Promise<Row[]>;
  /** For a statement that always gives one row. */
  one<Row>(statement: SQL): Promise<Row>;
}

export interface Database extends Session, Pick<Connection, "kind" | "listen" | "close"> {
  /** `work` is run again after a deadlock, so it must have no effect outside the session. */
  transaction<Result>(work: (session: Session) => Promise<Result>): Promise<Result>;
}

const databaseNow = sql.raw("date_trunc('milliseconds', statement_timestamp(), 'UTC')");

// Statements that follow a lock must see what its last holder wrote, whatever the server's default isolation.
// The timeouts keep a frozen node from holding its locks. Compiling costs our statements more than it saves.
const transactionSettings = sql`
  set transaction isolation level read committed;
  set local idle_in_transaction_session_timeout = '10s';
  set local lock_timeout = '20s';
  set local jit = off`;

/** Drizzle's wrapper quotes every parameter in its message, and those are users' data. */
function driverError(error: unknown): unknown {
  return error instanceof DrizzleQueryError ? error.cause : error;
}

const deadlockCode = "40P01";
const deadlockTries = 5;

async function retryingDeadlocks<Result>(work: () => Promise<Result>): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await work();
    } catch (wrapped) {
      const error = driverError(wrapped);
      if ((error as { code?: unknown } | null)?.code !== deadlockCode || tries === deadlockTries) throw error;
    }
  }
}

export function createDatabase(connection: Connection, injectedNow?: () => Date): Database {
  function sessionOn(orm: Orm, run: (work: () => Promise<unknown>) => Promise<unknown>): Session {
    async function query<Row>(statement: SQL): Promise<Row[]> {
      return readRows(await connection.readResult(await run(() => orm.execute(statement))));
    }
    return {
      orm,
      get now(): SQL {
        return injectedNow ? instant(injectedNow()) : databaseNow;
      },
      query,
      one: async <Row>(statement: SQL): Promise<Row> => (await query<Row>(statement))[0]!,
    };
  }

  function transaction<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    return retryingDeadlocks(() =>
      connection.orm.transaction(async (orm) => {
        if (connection.kind === "postgres") await orm.execute(transactionSettings);
        return work(sessionOn(orm, (statement) => statement()));
      }),
    );
  }

  const { kind, listen, close } = connection;
  return Object.assign(sessionOn(connection.orm, retryingDeadlocks), { kind, listen, close, transaction });
}

export async function readNow(session: Session): Promise<Date> {
  return (await session.one<{ now: Date }>(sql`select ${session.now} as now`)).now;
}
