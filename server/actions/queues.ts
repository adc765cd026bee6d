"use server";

import { actAs, type Outcome } from "./outcome.ts";

export async function pauseQueue(name: string): Promise<Outcome<void>> {
  return actAs("operator", ({ tickbook, actor }) => tickbook.queues.pause(name, { actor }));
}

export async function resumeQueue(name: string): Promise<Outcome<void>> {
  return actAs("operator", ({ tickbook, actor }) => tickbook.queues.resume(name, { actor }));
}
