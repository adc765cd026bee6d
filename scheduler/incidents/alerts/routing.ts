// Who is told what. It does no I/O and reads no clock.
import { createHash } from "node:crypto";
import type { Labels } from "../../../db/queries/incidents/labels.ts";
import type { ToldIncident } from "../../../db/queries/incidents/told.ts";
import type { Tellings } from "../../../db/vocabulary.ts";
import { groupedBy, listOf } from "../../batches.ts";
import type { Incident } from "../incident.ts";
import { compareWithTold, keyOf } from "./compare.ts";
import type { Receiver } from "./receivers.ts";
import type { Match } from "./settings.ts";

/** One alert to one receiver. */
export type Mailing = { receiver: string; thread?: string } & (
  { kind: "resolved"; incidents: ToldIncident[] } | { kind: "firing" | "reminder"; incidents: Heard[] }
);

export interface Heard extends Incident {
  includeErrors: boolean;
}

export interface Routing {
  /** Recoveries come first. */
  mailings: Mailing[];
  changed: ToldIncident[];
  gone: ToldIncident[];
  /** Until the next reminder. */
  nextInMs: number;
}

export interface Situation {
  incidents: Incident[];
  told: ToldIncident[];
  /** The owners and tags of the schedules that an incident concerns. */
  labelsOf(incident: Incident): Labels[];
  /** Sets this app's threads apart from those of others that use the same pager. */
  origin: string;
  nowMs: number;
}

/** More that begin together are one outage, and page once. */
const mostThreadsAtOnce = 10;

function fits(match: Match, { kind }: Incident, labels: Labels[]): boolean {
  const allows = (wanted: Match["tag"], held: (string | null)[]): boolean =>
    wanted === undefined || listOf(wanted).some((value) => held.includes(value));
  const concerned = labels.length > 0 ? labels : [{ owner: null, tags: [] }];
  return (
    allows(match.kind, [kind]) &&
    concerned.some(({ owner, tags }) => allows(match.owner, [owner]) && allows(match.tag, tags))
  );
}

function threadOf(...parts: (string | number)[]): string {
  return `tickbook-${createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 32)}`;
}

/** An incident is told to each receiver that it matches, from when it does. Its recovery goes to all that were told. */
export function route(
  receivers: Receiver[],
  { incidents, told, labelsOf, origin, nowMs }: Situation,
): Routing {
  const comparison = compareWithTold(incidents, told);
  const opened = new Set(comparison.opened.map(keyOf));
  const rows = new Map([...told, ...comparison.changed].map((row) => [keyOf(row), row]));
  const changed = new Map(comparison.changed.map((row) => [keyOf(row), row]));
  const open = incidents.filter((incident) => rows.get(keyOf(incident))?.open);

  const topLevel = receivers.filter(({ isTopLevel, keepsThreads }) => isTopLevel && !keepsThreads);
  const unrouted: Tellings = Object.fromEntries(topLevel.map(({ name }) => [name, { atMs: 0 }]));
  const tellingsOf = (row: ToldIncident): Tellings => row.tellings ?? unrouted;

  const news: (Heard & { letter: string; receiver: string; thread?: string; isReminder: boolean })[] = [];
  let nextInMs = Infinity;
  for (const { name, subscriptions, keepsThreads } of receivers) {
    const due = open.flatMap((incident) => {
      const key = keyOf(incident);
      const wanting = subscriptions.filter(({ match }) => fits(match, incident, labelsOf(incident)));
      if (wanting.length === 0 || (incident.stage && !opened.has(key))) return [];
      const last = tellingsOf(rows.get(key)!)[name];
      const everyMs = Math.min(...wanting.map(({ remindEveryMs }) => remindEveryMs || Infinity));
      const inMs = last ? last.atMs + everyMs - nowMs : 0;
      nextInMs = Math.min(nextInMs, inMs > 0 ? inMs : everyMs);
      return inMs > 0
        ? []
        : { incident, key, last, includeErrors: wanting.some((each) => each.includeErrors) };
    });
    const isOutage = due.filter(({ last }) => !last).length > mostThreadsAtOnce;
    for (const { incident, key, last, includeErrors } of due) {
      const thread = keepsThreads ? (last?.thread ?? threadOf(origin, isOutage ? nowMs : key)) : undefined;
      const row = rows.get(key)!;
      const noted = { ...row, tellings: { ...tellingsOf(row), [name]: { atMs: nowMs, thread } } };
      for (const map of [rows, changed]) map.set(key, noted);
      const isReminder = last !== undefined;
      news.push({
        ...incident,
        includeErrors,
        receiver: name,
        thread,
        isReminder,
        letter: `${isReminder} ${thread} ${name}`,
      });
    }
  }

  const lettersOf = (
    row: ToldIncident,
  ): (ToldIncident & { letter: string; receiver: string; thread?: string })[] =>
    Object.entries(tellingsOf(row)).map(([receiver, { thread }]) => ({
      ...row,
      receiver,
      thread,
      letter: `${thread} ${receiver}`,
    }));
  // A thread ends with the last of its incidents.
  const stillOpen = new Set(
    comparison.recovered.length === 0
      ? []
      : open
          .flatMap((incident) => lettersOf(rows.get(keyOf(incident))!))
          .flatMap(({ thread, letter }) => (thread ? letter : [])),
  );
  const ends = comparison.recovered.flatMap(lettersOf).filter(({ letter }) => !stillOpen.has(letter));

  const mailings = [
    ...[...groupedBy(ends, "letter").values()].map((incidents): Mailing => {
      const { receiver, thread } = incidents[0]!;
      return { kind: "resolved", receiver, thread, incidents };
    }),
    ...[...groupedBy(news, "letter").values()].map((incidents): Mailing => {
      const { receiver, thread, isReminder } = incidents[0]!;
      return { kind: isReminder ? "reminder" : "firing", receiver, thread, incidents };
    }),
  ];
  return { mailings, changed: [...changed.values()], gone: comparison.gone, nextInMs };
}
