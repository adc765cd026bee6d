import type { Problem } from "@/server/http/problem";
import { withBasePath } from "@/components/base-path";

/** Resolves to what went wrong, or to nothing. */
async function send(request: RequestInit): Promise<string | undefined> {
  const response = await fetch(withBasePath("/api/session"), request).catch(() => undefined);
  if (!response) return "The server did not answer.";
  if (response.ok) return undefined;
  // A proxy answers in its own way while Tickbook is down.
  const problem = (await response.json().catch(() => undefined)) as Problem | undefined;
  return problem?.detail ?? `The server answered ${response.status}.`;
}

export function signIn(form: FormData): Promise<string | undefined> {
  const headers = { "content-type": "application/json" };
  return send({ method: "POST", headers, body: JSON.stringify(Object.fromEntries(form)) });
}

export function signOut(): Promise<string | undefined> {
  return send({ method: "DELETE" });
}
