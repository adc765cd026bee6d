import { format, resolveConfig } from "prettier";
import { expect, test } from "vitest";
import { fileJsonSchema } from "./file-schema.ts";

test("the shipped JSON Schema is current (vitest --update rewrites it)", async () => {
  const options = { ...(await resolveConfig(import.meta.url)), parser: "json" };
  const text = await format(JSON.stringify(fileJsonSchema()), options);
  await expect(text).toMatchFileSnapshot("../../schedules.schema.json");
});
