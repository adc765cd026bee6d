import type { Schedule } from "../contenders/contender.ts";

export const zones = [
  "UTC",
  "America/New_York",
  "America/Los_Angeles",
  "America/Sao_Paulo",
  "Europe/London",
  "Europe/Paris",
  "Africa/Cairo",
  "Asia/Kolkata",
  "Asia/Kathmandu",
  "Asia/Tokyo",
  "Australia/Lord_Howe",
  "Pacific/Auckland",
];

/** Daily schedules that all fall due at `tick`. */
export interface Aim {
  count: number;
  tick: number;
  /** Five fields, and UTC alone. */
  minutesOnly?: boolean;
  /**
   * `distinct` gives each its own set of days, so that no two expressions mean the same. `rrule` gives each a rule
   * with its own start and INTERVAL. `calendar` has each leave out a calendar that does not hold the tick.
   */
  variant?: "distinct" | "rrule" | "calendar";
}

function wallTime(instant: number, timeZone: string): Record<string, number> {
  const fields = {
    year: "numeric",
    month: "numeric",
    day: "numeric",
    hour: "numeric",
    minute: "numeric",
    second: "numeric",
  } as const;
  const parts = new Intl.DateTimeFormat("en", { timeZone, hourCycle: "h23", ...fields }).formatToParts(
    instant,
  );
  return Object.fromEntries(parts.map(({ type, value }) => [type, Number(value)]));
}

/** Today, and the other days that the key's bits pick. */
function daysOf(key: number, today: number): string {
  const others = Array.from({ length: 28 }, (_, index) => index + 1).filter((day) => day !== today);
  return [today, ...others.filter((_, bit) => key & (1 << bit))].join(",");
}

/** Each started a whole number of its intervals ago, so that today is one of its days. */
function ruleOf(key: number, { year, month, day, hour, minute, second }: Record<string, number>): string {
  const [isWeekly, interval, passed] = [
    key % 2 === 1,
    1 + (Math.floor(key / 2) % 100),
    Math.floor(key / 200),
  ];
  const start = new Date(
    Date.UTC(year!, month! - 1, day! - (isWeekly ? 7 : 1) * interval * passed, hour, minute, second),
  );
  const text = start.toISOString().replace(/[-:]|\.000Z/g, "");
  return `DTSTART:${text}\nRRULE:FREQ=${isWeekly ? "WEEKLY" : "DAILY"};INTERVAL=${interval}`;
}

export function schedulesFor({ count, tick, minutesOnly, variant }: Aim): Schedule[] {
  const walls = (minutesOnly ? ["UTC"] : zones).map((zone) => ({ zone, wall: wallTime(tick, zone) }));
  return Array.from({ length: count }, (_, key) => {
    const { zone, wall } = walls[key % walls.length]!;
    if (variant === "rrule") return { key, timeZone: zone, cron: "", rrule: ruleOf(key, wall) };
    const fields = `${wall.minute} ${wall.hour} ${variant === "distinct" ? daysOf(key, wall.day!) : "*"} * *`;
    const cron = minutesOnly ? fields : `${wall.second} ${fields}`;
    return { key, timeZone: zone, cron, ...(variant === "calendar" && { except: ["holidays"] }) };
  });
}

/** A minute's edge that no run of the benchmark reaches. */
export function distantTick(): number {
  return Math.ceil(Date.now() / 60_000) * 60_000 + 12 * 3_600_000;
}

/** What a dashboard might show: hourly, daily and weekly work at all sorts of times. */
export function everydaySchedules(count: number): Schedule[] {
  return Array.from({ length: count }, (_, key) => {
    const [minute, hour] = [key % 60, key % 23];
    const crons = [
      "*/15 * * * *",
      `${minute} * * * *`,
      `${minute} ${hour} * * *`,
      `0 ${hour} * * 1-5`,
      "0 0 * * 0",
    ];
    return { key, cron: crons[(key % 7) % crons.length]!, timeZone: zones[key % zones.length]! };
  });
}
