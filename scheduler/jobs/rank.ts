import { storableText } from "./storable-text.ts";
import type { JobType } from "./job-type.ts";

const longestGroupBytes = 400;

export function isRanked({ priority, group }: JobType): boolean {
  return Boolean(priority || group);
}

/** As it is stored: empty for none. `input` is what the type's schema gives. Throws what the type's function throws. */
export function groupOf(type: JobType, input: unknown): string {
  const group: unknown = type.group ? type.group(input) : "";
  if (typeof group === "string" || typeof group === "number") {
    return storableText(String(group), longestGroupBytes);
  }
  throw new TypeError(`It must return text, but returned ${group === null ? "null" : typeof group}.`);
}
