import { Validator } from "@seriousme/openapi-schema-validator";
import { expect, test } from "vitest";
import { openApiDocument } from "./openapi.ts";

const document = JSON.parse(JSON.stringify(openApiDocument()));

test("the document is valid OpenAPI 3.1, and its references resolve", async () => {
  expect(await new Validator().validate(structuredClone(document))).toEqual({ valid: true });
});

test("it has the validators' own limits and defaults", () => {
  expect(document.paths["/api/recurring"].get.parameters).toContainEqual({
    name: "pageSize",
    in: "query",
    schema: { type: "integer", minimum: 1, maximum: 500, default: 50 },
  });
  const { post } = document.paths["/api/jobs"];
  expect(post.requestBody.content["application/json"].schema.required).toEqual(["job"]);
  expect(post.requestBody.required).toBe(true);
  expect(document.paths["/api/recurring/{id}/disable"].post.requestBody.required).toBe(false);
});

test("instants are described as text", () => {
  expect(document.components.schemas.Job.properties.createdAt).toEqual({
    type: "string",
    format: "date-time",
  });
});
