// The schedules of a product with many customers: reports for tenants, reminders for users, and a little of all else.
import type { ScheduleDefinition } from "../../dist/scheduler/index.js";
import { zones } from "./schedules.ts";

const dayMs = 86_400_000;
const teams = 500;
const tags = 20;

type Definition = ScheduleDefinition<string>;

function timingOf(key: number, nowMs: number): Partial<Definition> {
  const [kind, minute, hour] = [key % 200, key % 59, key % 23];
  if (kind < 90) return { cron: `${minute} ${hour} * * *` };
  if (kind < 110) return { cron: "0 9 * * 1" };
  if (kind < 116) return { cron: `${minute} * * * *` };
  if (kind < 120) return { cron: `0 ${hour} * * 1-5`, except: ["holidays"] };
  if (kind < 150) return { every: `${12 + (key % 60)}h`, startAt: new Date(nowMs - ((key * 7919) % dayMs)) };
  if (kind < 180) return { at: new Date(nowMs + dayMs / 4 + ((key * 7919) % (30 * dayMs))) };
  if (kind < 197) return { rrule: `FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,TH;BYHOUR=${hour};BYMINUTE=${minute}` };
  return kind < 199 ? { manual: true } : { after: `schedule/${key - 199}` };
}

/** One in a hundred is disabled, and one in a thousand has a deadline. */
export function crowdSchedule(key: number, nowMs: number): Definition {
  return {
    name: `schedule/${key}`,
    job: key % 10 === 0 ? "other" : "another",
    timeZone: zones[key % zones.length]!,
    owner: `team-${key % (teams - 1)}`,
    tags: key % 2 ? [`tag-${key % (tags + 1)}`] : [],
    enabled: key % 101 !== 0,
    ...(key % 1000 === 1 && { deadline: "2h" }),
    ...timingOf(key, nowMs),
  };
}
