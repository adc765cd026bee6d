import { expect, test } from "vitest";
import { countPing } from "./ping-limit.ts";

test("a URL takes twenty pings at once and then two a second, and starves no other", () => {
  for (let ping = 0; ping < 20; ping++) countPing("flooded", 0);
  expect(() => countPing("flooded", 499)).toThrow("at most two pings a second");
  countPing("quiet", 499);
  countPing("flooded", 500);
  expect(() => countPing("flooded", 500)).toThrow("at most two pings a second");
});
