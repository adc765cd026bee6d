import { z } from "zod";
import { definitionSchema } from "../../scheduler/schedules/definition.ts";
import { editOptionsSchema } from "../../scheduler/schedules/requests.ts";
import { scheduleSchema } from "../../scheduler/schedules/shapes.ts";

export const revisionSchema = editOptionsSchema.shape.revision.describe(
  "The revision that the edit starts from, or 0 to create only. Any other stored revision is a conflict",
);

const writableSchema = definitionSchema.extend({
  name: definitionSchema.shape.name.describe("If given, the name that the id stands for"),
  revision: revisionSchema,
});

const readOnlyFields = new Set(
  Object.keys(scheduleSchema.shape).filter((key) => !(key in writableSchema.shape)),
);

function withoutReadOnlyFields(body: unknown): unknown {
  if (typeof body !== "object" || body === null || Array.isArray(body)) return body;
  return Object.fromEntries(Object.entries(body).filter(([key]) => !readOnlyFields.has(key)));
}

/** Takes back what GET returned, yet still refuses a misspelt key. */
export const scheduleBodySchema = z.preprocess(withoutReadOnlyFields, writableSchema);
