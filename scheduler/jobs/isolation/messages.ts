// What a node and its child process say to each other.
import type { LogLevel, StoredError } from "../../../db/vocabulary.ts";
import type { Instruction } from "../thrown.ts";
import type { HandledJob } from "../worker/handler-context.ts";

export interface Assignment {
  module: string;
  job: HandledJob & { job: string; input: string | null };
  checkpoint: string | null;
}

export type Order =
  | { kind: "run"; assignment: Assignment }
  | { kind: "abort"; name: string; message: string }
  | { kind: "saved"; number: number; refusal?: string };

export type Report =
  | { kind: "log"; level: LogLevel; text: string }
  | { kind: "progress"; fraction: number; message?: string }
  | { kind: "save"; number: number; text: string | null }
  | { kind: "took-signal" }
  | { kind: "completed"; result: string | null }
  | { kind: "failed"; error: StoredError; instruction?: Instruction };

/** Reports go by blocking writes, a JSON line each, so that those before a crash or a busy loop still arrive. */
export const reportsFd = 3;
