import { expect, test } from "vitest";
import { restIdOf } from "@/scheduler/rest-id";
import { paths } from "./paths";

test.each(["digest/weekly", "reports/täglich 日次 <b>", "???>>>", "🕰".repeat(200)])(
  "a link to %s has the id that REST gives it",
  (name) => expect(paths.schedule(name)).toBe(`/recurring/${restIdOf(name)}`),
);
