/** The same id as REST's, made without Node's Buffer. */
function idOf(name: string): string {
  const base64 = btoa(String.fromCharCode(...new TextEncoder().encode(name)));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export const paths = {
  schedule: (name: string): string => `/recurring/${idOf(name)}`,
  editSchedule: (name: string): string => `/recurring/${idOf(name)}/edit`,
  job: (id: string): string => `/jobs/${encodeURIComponent(id)}`,
  jobs: (filter: Partial<Record<"schedule" | "job" | "queue" | "state", string>>): string =>
    `/jobs?${new URLSearchParams(filter)}`,
  audit: (filter: Partial<Record<"target" | "targetType" | "actor", string>>): string =>
    `/audit?${new URLSearchParams(filter)}`,
};
