export function formatCount(count: number): string {
  return count.toLocaleString("en-US");
}

export function plural(noun: string): string {
  return `${noun.replace(/y$/, "ie")}s`;
}

/** "1 job", "4,000 jobs". */
export function counted(count: number, noun: string): string {
  return `${formatCount(count)} ${count === 1 ? noun : plural(noun)}`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Turns a field's name into a label: "timeZone" into "Time zone". */
export function labelOf(field: string): string {
  return capitalised(field.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`));
}

export function keysOf<Key extends string>(record: Record<Key, unknown>): Key[] {
  return Object.keys(record) as Key[];
}
