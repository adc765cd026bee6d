import type { ToldIncident } from "../../../db/queries/incidents/told.ts";
import type { Incident } from "../incident.ts";

export interface Comparison {
  opened: Incident[];
  recovered: ToldIncident[];
  changed: ToldIncident[];
  gone: ToldIncident[];
}

export function keyOf({ kind, subject }: Pick<Incident, "kind" | "subject">): string {
  return `${kind} ${subject}`;
}

/** What is news, given what has been told already. An incident that was told stays open for as long as it is found. */
export function compareWithTold(incidents: Incident[], told: ToldIncident[]): Comparison {
  const comparison: Comparison = { opened: [], recovered: [], changed: [], gone: [] };
  const toldByKey = new Map(told.map((incident) => [keyOf(incident), incident]));
  const found = new Map(incidents.map((incident) => [keyOf(incident), incident]));

  for (const [key, incident] of found) {
    const { kind, subject, scheduleName, occurrence = "", stage, alertInMs } = incident;
    const known = toldByKey.get(key);
    if (!known && (stage === "masked" || alertInMs > 0)) continue;
    const isNew = !known?.open && known?.occurrence !== occurrence;
    const open = isNew || (known!.open && stage !== "over");
    if (isNew) comparison.opened.push(incident);
    if (known?.open && !open) comparison.recovered.push(known);
    if (open !== known?.open || occurrence !== known.occurrence) {
      const tellings = open && !isNew ? known!.tellings : {};
      comparison.changed.push({ kind, subject, scheduleName, occurrence, open, tellings });
    }
  }

  comparison.gone = told.filter((incident) => !found.has(keyOf(incident)));
  comparison.recovered = comparison.recovered.concat(comparison.gone.filter(({ open }) => open));
  return comparison;
}
