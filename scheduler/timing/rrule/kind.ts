import { fieldError } from "../../errors.ts";
import { listedTicks, seekIn, ticksFrom, unionOf, within } from "../sets.ts";
import type { Ticks, Timing, TimingSpec } from "../timing.ts";
import { dayMs, modulo, secondMs } from "../units.ts";
import { isSameZone } from "../zone-names.ts";
import { zoneNamed, type Zone } from "../zone.ts";
import { instantOf, inZone, wallOf } from "../zoned.ts";
import { lastYear, withDaysOf } from "./days.ts";
import { refuseRule, type Rule } from "./parts.ts";
import { describeRecurrence } from "./reading.ts";
import { atEveryPhase, seriesOf, withTimesOf } from "./series.ts";
import { readMoment, readRecurrence, type Moment } from "./text.ts";

const earliestStart = Date.UTC(1900, 0, 1);

/** What the schedule's own clock shows then. */
function wallIn(zone: Zone, { wall, timeZone }: Moment): number {
  const own = timeZone === undefined ? zone : zoneNamed(timeZone);
  return own === zone ? wall : wallOf(zone, instantOf(own, wall));
}

/** A date without a time counts to its end. */
function lastWallOf({ UNTIL }: Rule, zone: Zone): number {
  if (UNTIL === undefined) return Infinity;
  const until = readMoment("UNTIL", UNTIL);
  if (!until.timeZone) return until.wall + (until.isDate ? dayMs - 1 : 0);
  // In the second pass of a repeated hour, all of the first has gone by.
  const { at, before } = zone.changeNear(until.wall);
  return Math.max(wallOf(zone, until.wall), until.wall >= at ? at + before - 1 : -Infinity);
}

/** A date without a time removes its whole day. */
function without(walls: Ticks, removed: Moment[], zone: Zone): Ticks {
  if (removed.length === 0) return walls;
  const times = new Set(removed.flatMap((moment) => (moment.isDate ? [] : wallIn(zone, moment))));
  const midnights = new Set(removed.flatMap(({ isDate, wall }) => (isDate ? wall : [])));
  return ticksFrom((start, direction) => {
    let wall = seekIn(walls, start, direction);
    while (wall !== null) {
      const midnight = wall - modulo(wall, dayMs);
      if (midnights.has(midnight)) {
        wall = seekIn(walls, direction > 0 ? midnight + dayMs : midnight - 1, direction);
      } else if (times.has(wall)) wall = seekIn(walls, wall + direction, direction);
      else break;
    }
    return wall;
  });
}

function checkZoneOfStart(start: Moment | undefined, timeZone: string): void {
  const named = start?.timeZone;
  if (!named || named === "UTC" || named === timeZone || isSameZone(named, timeZone)) return;
  const message = `The rule's DTSTART is in ${named}, but timeZone is ${timeZone}. Make them the same.`;
  throw fieldError({ field: "timeZone", code: "invalid_time_zone", message, suggestion: named });
}

export function rruleTiming({ rrule, timeZone, repeatedHour, startAt, anchor }: TimingSpec): Timing {
  const recurrence = readRecurrence(rrule!);
  const zone = zoneNamed(timeZone);
  checkZoneOfStart(recurrence.start, timeZone);

  const startOfUnit = (instant: number, unitMs: number): number =>
    Math.floor(wallOf(zone, instant) / unitMs) * unitMs;
  const isAnchored = !recurrence.start && startAt === undefined;
  const start = recurrence.start
    ? wallIn(zone, recurrence.start)
    : startOfUnit(startAt ?? anchor ?? dayMs / 2, isAnchored ? dayMs : secondMs);
  if (start < earliestStart) refuseRule("DTSTART must not be before 1900.");
  const startDay = Math.floor(start / dayMs);
  const rules = recurrence.rules.map((rule) => withTimesOf(withDaysOf(rule, startDay), start));

  function wallsOf(each: Rule[]): Ticks {
    const sets = each.map((rule) => within(seriesOf(rule, start), start, lastWallOf(rule, zone)));
    // A date without a time takes the start's.
    const added = recurrence.added.map(
      (moment) => wallIn(zone, moment) + (moment.isDate ? modulo(start, dayMs) : 0),
    );
    return without(
      unionOf(added.length > 0 ? [...sets, listedTicks(added)] : sets),
      recurrence.removed,
      zone,
    );
  }
  const walls = wallsOf(rules);

  // A rule that starts when it is stored can be judged only before that, and only by what holds for any start.
  const judged = !isAnchored ? walls : anchor === undefined && wallsOf(rules.map(atEveryPhase));
  if (judged && judged.next(earliestStart - 1) === null) {
    refuseRule(
      `The rule has no occurrence: no time from its start to the year ${lastYear} fits all its parts.`,
    );
  }

  return {
    ...inZone(walls, zone, repeatedHour),
    timeZone,
    hasEnd: true,
    origin: instantOf(zone, start),
    describe: () => describeRecurrence({ ...recurrence, rules }),
  };
}
