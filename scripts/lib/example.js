import { readdirSync } from "node:fs";
import { root } from "./run.js";

/** Points the command at the demo, unless the checkout has a config or a schedules file of its own. */
export function fallBackToExample() {
  if (readdirSync(root).some((name) => /^tickbook\.(config\.m?[jt]s|schedules\.json)$/.test(name))) return;
  process.env.TICKBOOK_CONFIG ||= "examples/demo/tickbook.config.ts";
}
