import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { setFlagsFromString } from "node:v8";

const tiering = ["wasm-dynamic-tiering", "wasm-tier-up", "wasm-lazy-compilation"];

let compiled: WebAssembly.Module | undefined;

/**
 * PostgreSQL, compiled whole by V8's quick compiler and never again. The optimising one takes 650 MB for PostgreSQL's
 * parser alone, under Node 24. The flags hold only meanwhile, so other WebAssembly in the process is optimised as usual.
 */
export function baselineCode(): WebAssembly.Module {
  if (compiled) return compiled;
  const entry = createRequire(import.meta.url).resolve("@electric-sql/pglite");
  const bytes = readFileSync(join(dirname(entry), "pglite.wasm"));
  setFlagsFromString(tiering.map((flag) => `--no-${flag}`).join(" "));
  try {
    return (compiled = new WebAssembly.Module(bytes));
  } finally {
    setFlagsFromString(tiering.map((flag) => `--${flag}`).join(" "));
  }
}
