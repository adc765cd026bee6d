import { closest, distance } from "fastest-levenshtein";
import { fieldError, type TickbookError } from "../errors.ts";

const threeLetterZones = /^(UTC|UCT|GMT|CET|EET|MET|WET|EST|MST|HST|PRC|ROC|ROK)$/i;

/** `Intl` also takes offsets on some versions of Node, and abbreviations that mislead: its BST is Bangladesh. */
export function mayBeIanaName(name: string): boolean {
  return /^[a-z][\w/+-]{1,63}$/i.test(name) && (name.length !== 3 || threeLetterZones.test(name));
}

function nearestZone(name: string): string | undefined {
  const wanted = name.trim().toLowerCase().replaceAll(" ", "_");
  if (wanted.length < 4 || wanted.length > 64) return undefined;
  const zoneBySpelling = new Map<string, string>();
  for (const zone of Intl.supportedValuesOf("timeZone")) {
    const spelling = zone.toLowerCase();
    zoneBySpelling.set(spelling, zone).set(spelling.slice(spelling.lastIndexOf("/") + 1), zone);
  }
  const city = wanted.slice(wanted.lastIndexOf("/") + 1);
  const nearest = closest(wanted, [...zoneBySpelling.keys()]);
  const isClose = distance(wanted, nearest) <= Math.min(3, city.length / 3);
  return zoneBySpelling.get(city) ?? (isClose ? zoneBySpelling.get(nearest) : undefined);
}

export function unknownZone(name: string): TickbookError {
  const suggestion = nearestZone(name);
  const shown = JSON.stringify(name.length > 64 ? `${name.slice(0, 64)}…` : name);
  const advice = suggestion ? `Did you mean "${suggestion}"?` : 'Give an IANA name, such as "Europe/Paris".';
  return fieldError({
    field: "timeZone",
    code: "invalid_time_zone",
    message: `Unknown time zone ${shown}. ${advice}`,
    ...(suggestion && { suggestion }),
  });
}
