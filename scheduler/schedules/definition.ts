import { z } from "zod";
import { durationSchema } from "../duration.ts";
import { nameSchema } from "../fields.ts";
import type { AnyJobs, JobType } from "../jobs/job-type.ts";

/** A definition as JSON has it: in the schedules file, and over REST. */
export const definitionSchema = z.strictObject({
  name: nameSchema.optional().describe("Unique on the database. Defaults to the job type's name"),
  cron: z.string().describe("Five fields, or six with seconds first"),
  job: nameSchema.describe("The job type to run"),
  input: z.unknown().optional().describe("JSON that is copied into each job"),
  timeZone: z.string().trim().default("UTC").describe("An IANA zone, such as Europe/Paris"),
  queue: nameSchema.optional().describe("Defaults to the job type's queue"),
  overlap: z.enum(["skip", "allow"]).default("skip").describe("What a tick does while a job is still live"),
  catchUp: z.enum(["skip", "coalesce"]).default("skip").describe("Whether missed ticks get one make-up run"),
  grace: durationSchema.default(60_000).describe("How late a tick may be and still run"),
  enabled: z.boolean().optional().describe("False holds unless an operator chose otherwise"),
  dialect: z
    .enum(["strict", "extended"])
    .default("strict")
    .describe("Extended adds names, macros, L, W, # and ?"),
  dayMatch: z.enum(["either", "both"]).default("either").describe("How two restricted day fields combine"),
  repeatedHour: z.enum(["first", "both"]).default("first").describe("Which passes fire when clocks go back"),
});

type CommonFields = Omit<z.input<typeof definitionSchema>, "cron" | "job" | "input"> & {
  /** An expression, or the result of a `Cron` builder. */
  cron: string | { readonly source: string };
};

/** The `input` property that fits a job type: optional only where the type accepts none. */
type InputFor<Job> =
  Job extends JobType<infer Input>
    ? undefined extends Input
      ? { input?: Input }
      : { input: Input }
    : { input?: unknown };

export type ScheduleDefinition<Job extends JobType | string = JobType | string> = CommonFields & {
  job: Job;
} & NoInfer<InputFor<Job>>;

/** Checks each entry's input against its own job type. */
export type ScheduleDefinitions<Jobs extends AnyJobs> = {
  readonly [Index in keyof Jobs]: ScheduleDefinition<Jobs[Index]>;
};
