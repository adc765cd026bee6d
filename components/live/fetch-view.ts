import { setClock } from "@/components/time/clock";
import type { Snapshot, ViewName, ViewQuery } from "@/server/views/index";

export const pollIntervalMs = 1500;
const patienceMs = 10_000;

export function viewUrl<Name extends ViewName>(view: Name, query: ViewQuery<Name>): string {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  const search = new URLSearchParams(given.map(([key, value]) => [key, String(value)]));
  search.sort();
  return `/api/dashboard/${view}?${search}`;
}

export async function fetchView<Name extends ViewName>(
  view: Name,
  query: ViewQuery<Name>,
): Promise<Snapshot<Name>> {
  const response = await fetch(viewUrl(view, query), {
    cache: "no-store",
    signal: AbortSignal.timeout(patienceMs),
  });
  // The page itself knows what to do with a caller who is no longer signed in, or has lost its role.
  if (response.status === 401 || response.status === 403) {
    location.reload();
    // Never settles, since another poll would start the reload over.
    return new Promise(() => {});
  }
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  const snapshot = (await response.json()) as Snapshot<Name>;
  setClock(snapshot.takenAt);
  return snapshot;
}
