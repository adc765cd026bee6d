import type ts from "typescript";
import type { RawResult } from "../../db/connection.ts";
import { ormOn } from "../../db/database.ts";
import { sql, type PgRemoteDatabase, type SQL } from "../../db/drizzle.ts";
import { compile } from "../../db/sql.ts";
import { samplesOf, varyOneAtATime } from "./samples.ts";
import { placeOf, type Source } from "./source.ts";

export interface Statement {
  /** Of the call that sent it. */
  place: string;
  text: string;
  /** A fragment, tried as a condition on a schedule. Where it is none, a real statement must hold it. */
  isGuess?: boolean;
}

/** Ends a loop that waits for the rows to run out. */
const mostStatementsInACall = 30;

function callerAmong(places: Map<string, unknown>): string | undefined {
  const frames = new Error().stack!.matchAll(/[ (](?:file:\/\/)?(\/[^()\n]+):(\d+):\d+\)?$/gm);
  return [...frames].map(([, file, line]) => placeOf(file!, Number(line))).find((place) => places.has(place));
}

/** Calls each function with samples of its parameters' types, on a session that only notes what it is sent. */
export async function collectStatements(checker: ts.TypeChecker, source: Source): Promise<Statement[]> {
  const statements = new Map<string, Statement>();
  let sent = 0;
  let findsRows = true;
  let calling = "";

  function note(statement: SQL): unknown {
    const place = callerAmong(source.rowTypes);
    if (++sent > mostStatementsInACall) throw new Error("Enough");
    if (!place) return undefined;
    const { sql: text } = compile(statement);
    statements.set(place + text, { place, text });
    return samplesOf(checker, source.rowTypes.get(place)!, standIns)[0];
  }

  /** Drizzle gives its statements their types. */
  async function noteBuilt(text: string): Promise<RawResult> {
    statements.set(calling + text, { place: calling, text });
    return { columns: [], rows: [] };
  }

  function noteCondition(fragment: SQL): void {
    const { sql: text } = compile(sql`select from tickbook.schedules s where ${fragment}`);
    statements.set(calling + text, { place: calling, text, isGuess: true });
  }

  const session: object = {
    now: sql`now()`,
    query: async (statement: SQL) => [note(statement)].slice(0, Number(findsRows)),
    one: async (statement: SQL) => note(statement),
    run: (build: (orm: PgRemoteDatabase) => unknown) => build(ormOn(noteBuilt)),
    transaction: (work: (session: object) => unknown) => work(session),
  };
  const standIns = { Session: session, Database: session, Date: new Date(0), SQL: sql`true` };

  for (const { file, name, place, parameters } of source.functions) {
    calling = place;
    const { [name]: call } = await import(file);
    for (const values of varyOneAtATime(parameters.map((type) => samplesOf(checker, type, standIns)))) {
      for (findsRows of [true, false]) {
        sent = 0;
        try {
          const result: unknown = await call(...values);
          for (const part of [result].flat()) {
            if (part instanceof Object && "queryChunks" in part) noteCondition(part as SQL);
          }
        } catch {
          // A sample may make no sense to it. Whatever SQL is thereby never reached is reported.
        }
      }
    }
  }
  return [...statements.values()];
}
