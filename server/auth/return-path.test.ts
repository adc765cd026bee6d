import { expect, test } from "vitest";
import { returnPath, signInPath } from "./return-path.ts";

test.each([
  "https://elsewhere.test/jobs",
  "//elsewhere.test",
  "/\\elsewhere.test",
  "/\t/elsewhere.test",
  "/.//elsewhere.test",
  "javascript:alert(1)",
  "/sign-in?next=/jobs",
  "http://",
  "",
  undefined,
  [["/jobs", "/audit"]],
])("after signing in, %j leads to the first page", (asked) => {
  expect(returnPath(asked)).toBe("/recurring");
});

test("a page's address survives the way through sign-in, less Next's own mark", () => {
  const next = new URLSearchParams(signInPath("/jobs?schedule=a%26b&_rsc=1x").split("?")[1]).get("next");
  expect(returnPath(next)).toBe("/jobs?schedule=a%26b");
  expect(signInPath("/")).toBe("/sign-in");
});
