export const maxLabelValues = 500;
const overflowLabel = "(other)";

/** Names come from users, so each label keeps the first values that it sees and pools the rest. */
export function boundedLabel(): (value: string) => string {
  const seen = new Set<string>();
  return (value) => {
    if (seen.size < maxLabelValues) seen.add(value);
    return seen.has(value) ? value : overflowLabel;
  };
}
