import postgres from "postgres";
import { DatabaseError, type Connection, type Execute } from "./connection.ts";

// Statements that follow a lock must see what its last holder wrote, whatever the server's default isolation.
// The timeouts keep a frozen node from holding its locks. Compiling costs our statements more than it saves.
const transactionSettings = `
  set transaction isolation level read committed;
  set local idle_in_transaction_session_timeout = '10s';
  set local lock_timeout = '20s';
  set local jit = off`;

const typeIds = { unknown: 705, timestamptz: 1184 };
// Drizzle takes the client's own parser away.
const parsers = { [typeIds.timestamptz]: (text: string): Date => new Date(text) };

const malformedUrl = "The database URL is malformed. Percent-encode special characters in the password.";

/** A bare / ? or # in a password ends the host early, and the driver would look up, and quote, what comes before. */
function hasAtSignPastHost(url: string): boolean {
  const rest = url.replace(/^\w+:\/\/[^/?#]*/, "");
  return rest.replace(/[?&]\w+=[^&#]*/g, "").includes("@");
}

function createClient(url: string): postgres.Sql {
  if (!/^postgres(ql)?:\/\//.test(url)) {
    throw new DatabaseError("The database URL must look like postgres://user:password@host:5432/database.");
  }
  if (hasAtSignPastHost(url)) throw new DatabaseError(malformedUrl);
  try {
    return postgres(url, {
      // A transaction-mode pooler hangs on pipelined queries and mixes up prepared ones.
      prepare: false,
      max_pipeline: 1,
      connect_timeout: 5,
      // A server that goes silent would otherwise hold a loop until TCP gives up.
      query_timeout: 300,
      keep_alive: 10,
      backoff: (retries) => Math.min(0.1 * retries, 1),
      // Instants arrive as text, which another style would have us misread.
      connection: { application_name: "tickbook", DateStyle: "ISO" },
      onnotice: () => {},
    });
  } catch {
    // The parser's own error would quote the password.
    throw new DatabaseError(malformedUrl);
  }
}

function executeOn(client: postgres.Sql | postgres.TransactionSql): Execute {
  return async (text, values) => {
    // The server infers the type all the same, but the driver spends no round trip on asking for it.
    const typed = values.map((value) => client.typed(value === null ? null : String(value), typeIds.unknown));
    const rows = await client.unsafe(text, typed).parsers(parsers).values();
    return { rows, columns: rows.columns ?? [] };
  };
}

function unreachable({ host, port, database }: postgres.ParsedOptions, error: unknown): DatabaseError {
  const { message, code } = error as NodeJS.ErrnoException;
  const place = `${host.join(",")}:${port.join(",")}/${database}`;
  return new DatabaseError(`Cannot connect to PostgreSQL at ${place}: ${message || code}.`, { cause: error });
}

export async function connectToPostgres(url: string): Promise<Connection> {
  const client = createClient(url);
  try {
    await client`select 1`;
  } catch (error) {
    await client.end({ timeout: 0 });
    throw unreachable(client.options, error);
  }
  return {
    kind: "postgres",
    execute: executeOn(client),
    transaction: <Result>(work: (execute: Execute) => Promise<Result>) =>
      client.begin(async (transaction) => {
        await transaction.unsafe(transactionSettings);
        return work(executeOn(transaction));
      }) as Promise<Result>,
    loadOrm: async () => (await import("drizzle-orm/postgres-js")).drizzle(client, { casing: "snake_case" }),
    async listen(channel, { onMessage, onReconnect }) {
      await client.listen(channel, onMessage, onReconnect, onReconnect);
    },
    close: () => client.end({ timeout: 2 }),
  };
}
