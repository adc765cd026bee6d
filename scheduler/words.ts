export function counted(count: number, singular: string, plural: string = `${singular}s`): string {
  return `${count.toLocaleString("en-US")} ${count === 1 ? singular : plural}`;
}

export function quoted(name: string): string {
  return JSON.stringify(name);
}

/** Joins clauses into a line that starts with a capital. */
export function clauses(parts: (string | false)[]): string {
  const line = parts.filter(Boolean).join(", ");
  return line.charAt(0).toUpperCase() + line.slice(1);
}
