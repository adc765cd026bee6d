import { z } from "zod";
import { auditActions, auditTargetTypes, tasks } from "../../db/vocabulary.ts";

export const auditRecordSchema = z.object({
  id: z.string(),
  actor: z.string(),
  action: z.enum(auditActions),
  targetType: z.enum(auditTargetTypes),
  target: z.string().describe("A name, or a job's id"),
  at: z.date(),
  changes: z.record(z.string(), z.object({ from: z.unknown(), to: z.unknown() })),
});
export type AuditRecord = z.infer<typeof auditRecordSchema>;

export const nodeSchema = z.object({
  id: z.string().describe("Host, process id and a random suffix"),
  app: z.string().nullable(),
  startedAt: z.date(),
  seenAt: z.date(),
  alive: z.boolean(),
  concurrency: z.int(),
  running: z.int(),
  queues: z.array(z.string()).nullable().describe("Null for all"),
  jobTypes: z.array(z.string()),
  hearsNotifications: z.boolean(),
});
export type NodeInfo = z.infer<typeof nodeSchema>;

export const taskLineSchema = z.object({
  id: z.string(),
  task: z.enum(tasks),
  at: z.date(),
  node: z.string(),
  message: z.string(),
  durationMs: z.int(),
});
export type TaskLine = z.infer<typeof taskLineSchema>;

export const attentionItemSchema = z.object({
  kind: z.enum(["unresolvable", "bad_declaration", "unrunnable", "paused_queue"]),
  message: z.string().describe("A whole sentence"),
  scheduleName: z.string().nullable().describe("The stored schedule that it concerns, if any"),
  job: z.string().nullable(),
  queue: z.string().nullable(),
});
export type AttentionItem = z.infer<typeof attentionItemSchema>;

export const healthSchema = z.object({
  ok: z.boolean(),
  database: z.enum(["ok", "unreachable"]),
  scheduler: z.enum(["ok", "stalled", "off"]).describe("Off where this process is only a client"),
});
export type Health = z.infer<typeof healthSchema>;
