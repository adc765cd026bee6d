// Everything under scripts/lib/ runs before the packages are installed, so it uses only Node's own modules.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { delimiter, join } from "node:path";

export const root = join(import.meta.dirname, "../..");

/** Runs a program in the checkout. Resolves to whether it succeeded, and to its output unless `show` is set. */
export async function run(program, args, { env, show = false } = {}) {
  const path = [join(root, "node_modules/.bin"), process.env.PATH].join(delimiter);
  const child = spawn(program, args, {
    cwd: root,
    env: { ...process.env, PATH: path, NEXT_TELEMETRY_DISABLED: "1", ...env },
    stdio: ["ignore", show ? "inherit" : "pipe", show ? "inherit" : "pipe"],
    shell: process.platform === "win32",
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding("utf8").on("data", (text) => (output += text));
  }
  return once(child, "close").then(
    ([code]) => ({ ok: code === 0, output }),
    (error) => ({ ok: false, output: error.message }),
  );
}

/** Like `run`, but ends this process with the program's output if it fails. */
export async function runOrExit(program, args, options) {
  const { ok, output } = await run(program, args, options);
  if (ok) return;
  console.error(`${output}\n\`${program} ${args.join(" ")}\` failed.`);
  process.exit(1);
}
