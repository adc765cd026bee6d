import { print, printJson } from "../output/text.ts";
import type { Client } from "./client.ts";
import { followJob, printLogLine } from "./follow.ts";

export const waitHelp = "follow the job to its end; exit with 2 unless it is Completed";

export async function waitForJob(client: Client, id: string, attempt: number, json = false): Promise<void> {
  const job = await followJob(client, id, attempt, json ? undefined : printLogLine);
  if (job.state !== "Completed") process.exitCode = 2;
  if (json) return printJson(job);
  const result = job.result === null || job.result === undefined ? null : JSON.stringify(job.result);
  const detail = job.state === "Completed" ? result : (job.deletedReason ?? job.error?.message);
  print(`Job ${job.id} is ${job.state}${detail ? `: ${detail}` : "."}`);
}
