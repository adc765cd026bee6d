import { existsSync, readFileSync } from "node:fs";
import { execa } from "execa";
import { reportFile, type Counts, type Stage } from "./stages.ts";

export interface StageResult extends Counts {
  name: string;
  seconds: number;
}

function countsOf(stage: Stage, succeeded: boolean): Counts {
  const report = reportFile(stage.name);
  const counts =
    stage.count && existsSync(report)
      ? stage.count(readFileSync(report, "utf8"))
      : { passed: Number(succeeded), failed: 0, skipped: 0 };
  // A file that cannot load, or a crash of the runner, fails no test of its own.
  return { ...counts, failed: succeeded ? counts.failed : Math.max(counts.failed, 1) };
}

/** Stages run side by side, so each one's output is held back and printed whole. */
export async function runStage(stage: Stage): Promise<StageResult> {
  console.log(`▶ ${stage.name}`);
  const [program, ...args] = stage.command;
  const { failed, all, shortMessage, durationMs } = await execa(program, args, {
    env: { ...stage.env, ...(!process.stdout.isTTY && { NO_COLOR: "1" }) },
    preferLocal: true,
    stdin: "ignore",
    all: true,
    reject: false,
  });
  const seconds = Math.round(durationMs / 1000);
  console.log(`${failed ? "✗" : "✓"} ${stage.name} (${seconds} s)`);
  if (failed) console.log(`${all}\n${shortMessage}\n`);
  return { name: stage.name, seconds, ...countsOf(stage, !failed) };
}
