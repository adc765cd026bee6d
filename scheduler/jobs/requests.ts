import { z } from "zod";
import { jobStates } from "../../db/vocabulary.ts";
import { instantSchema, nameSchema } from "../fields.ts";
import { pageQuerySchema } from "../paging.ts";

export const enqueueOptionsSchema = z.strictObject({
  runAt: instantSchema.optional(),
  queue: nameSchema.optional(),
  /** Makes it an operator's action, which is audited. */
  actor: nameSchema.optional(),
});
export type EnqueueOptions = z.input<typeof enqueueOptionsSchema>;

export const jobRequestSchema = enqueueOptionsSchema
  .omit({ actor: true })
  .extend({ job: nameSchema, input: z.unknown().optional() });

export const jobFilterSchema = z.strictObject({
  schedule: nameSchema.optional(),
  state: z.enum(jobStates).optional(),
  job: nameSchema.optional(),
  queue: nameSchema.optional(),
});
export type JobFilter = z.input<typeof jobFilterSchema>;

export const jobQuerySchema = jobFilterSchema.extend(pageQuerySchema.shape);
export type JobQuery = z.input<typeof jobQuerySchema>;

export const jobSelectionSchema = z.union(
  [z.strictObject({ ids: z.array(z.string()) }), z.strictObject({ filter: jobFilterSchema })],
  { error: "must be { ids } or { filter }" },
);
export type JobSelection = z.input<typeof jobSelectionSchema>;

export const logQuerySchema = z.strictObject({
  attempt: z.coerce.number<number>().pipe(z.int32().min(1)).optional().describe("Defaults to the newest"),
  after: z.coerce.number<number>().pipe(z.int32().min(0)).default(0).describe("Only lines after this one"),
});
export type LogQuery = z.input<typeof logQuerySchema>;
