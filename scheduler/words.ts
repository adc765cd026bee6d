// Made at load: the first one takes milliseconds, which would otherwise hold up the first job.
const numbers = new Intl.NumberFormat("en-US");

export function counted(count: number, singular: string, plural: string = `${singular}s`): string {
  return `${numbers.format(count)} ${count === 1 ? singular : plural}`;
}

export function quoted(name: string): string {
  return JSON.stringify(name);
}

/** Joins clauses into a line that starts with a capital. */
export function clauses(parts: (string | false)[]): string {
  const line = parts.filter(Boolean).join(", ");
  return line.charAt(0).toUpperCase() + line.slice(1);
}
