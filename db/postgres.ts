import { drizzle } from "drizzle-orm/postgres-js";
import postgres from "postgres";
import { DatabaseError, type Connection, type RawResult } from "./connection.ts";

function createClient(url: string): postgres.Sql {
  if (!/^postgres(ql)?:\/\//.test(url)) {
    throw new DatabaseError("The database URL must look like postgres://user:password@host:5432/database.");
  }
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
    throw new DatabaseError(
      "The database URL is malformed. Percent-encode special characters in the password.",
    );
  }
}

function readResult(result: unknown): RawResult {
  const rows = result as postgres.RowList<Record<string, unknown>[]>;
  return { rows, columns: (rows.columns ?? []).map(({ name, type }) => ({ name, typeId: type })) };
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
    orm: drizzle(client, { casing: "snake_case" }),
    readResult,
    async listen(channel, { onMessage, onReconnect }) {
      await client.listen(channel, onMessage, onReconnect, onReconnect);
    },
    close: () => client.end({ timeout: 2 }),
  };
}
