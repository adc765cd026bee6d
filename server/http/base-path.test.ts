import { expect, test } from "vitest";
import { publicUrlUnder, readBasePath, targetWithin } from "./base-path.ts";

test.each(["/ops/tickbook", "ops/tickbook/", " /ops//tickbook/\r"])("%j is /ops/tickbook", (given) => {
  expect(readBasePath(given)).toBe("/ops/tickbook");
});

test.each(["/ops/../x", "/a b", '/a"', "https://example.com/ops"])("%j is refused", (given) => {
  expect(() => readBasePath(given)).toThrow("The base path must be a path such as");
});

test("a public URL may have the base path or lack it", () => {
  for (const url of ["https://example.com", "https://example.com/ops/"]) {
    expect(publicUrlUnder(url, "/ops")).toBe("https://example.com/ops");
  }
});

test("a longer name lies outside", () => {
  expect(["/ops/jobs", "/ops?a", "/opsx"].map((target) => targetWithin("/ops", target))).toEqual([
    "/jobs",
    "?a",
    undefined,
  ]);
});
