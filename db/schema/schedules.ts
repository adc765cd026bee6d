import { bigint, boolean, doublePrecision, index, integer, json, sql, text } from "../drizzle.ts";
import {
  catchUpPolicies,
  dayMatches,
  dialects,
  finalStates,
  makeUps,
  overlapPolicies,
  repeatedHours,
} from "../vocabulary.ts";
import { checks, instant, isOneOf, tickbook } from "./columns.ts";

// A schedule's definition. Its types, statements and audit records all follow from these three groups.

/** What says when it ticks. */
export const timingColumns = {
  /** Empty for the other kinds. */
  cron: text().notNull(),
  timeZone: text().notNull(),
  dialect: text({ enum: dialects }).notNull(),
  dayMatch: text({ enum: dayMatches }).notNull(),
  repeatedHour: text({ enum: repeatedHours }).notNull(),
  /** JSON text of `TimingOptions`. Null for a plain cron, which so pays for none of them. */
  timingOptions: text(),
};

/** What the planner needs to decide what becomes of a tick. */
export const policyColumns = {
  overlap: text({ enum: overlapPolicies }).notNull(),
  catchUp: text({ enum: catchUpPolicies }).notNull(),
  /** Null for the default. */
  catchUpWindowMs: doublePrecision(),
  graceMs: doublePrecision().notNull(),
  spreadMs: doublePrecision(),
  maxRuns: integer(),
  /** True where it watches work that something else runs, and otherwise null. */
  external: boolean(),
};

export const definitionColumns = {
  name: text().notNull().unique(),
  job: text().notNull(),
  /** Handled as JSON text. `json` keeps it as it was given, where `jsonb` reorders keys and refuses NUL. */
  input: json().$type<string>(),
  queue: text().notNull(),
  /** Null for the job type's. */
  priority: integer(),
  ...timingColumns,
  ...policyColumns,
  /** The `after` of its timing, for the index. */
  follows: text(),
  disableAfterFailures: integer(),
  deadlineMs: doublePrecision(),
  /** The deadline and the spread's offset together, for SQL. */
  lateAfterMs: doublePrecision(),
  enabled: boolean().notNull(),
  notes: text(),
  owner: text(),
  /** Handled as JSON text. */
  tags: json().$type<string>(),
  /** The secret that the definition chose for its ping URL, if it chose one. */
  pingKey: text(),
};

export const schedules = tickbook.table(
  "schedules",
  {
    id: bigint({ mode: "bigint" }).primaryKey().generatedAlwaysAsIdentity(),

    ...definitionColumns,
    revision: integer().notNull().default(1),
    /** The declaring app, empty for a config that names none. Null where it was defined by a call. */
    declaredBy: text(),
    /** The app that created it, which owns it where none declares it. Null where that is not known. */
    createdBy: text(),
    /** Null, as is `filed_count`, where a version that kept no book created it. */
    createdAt: instant(),
    retiredAt: instant(),
    /** When a timing that counts from then was first stored, in epoch milliseconds. */
    anchorMs: doublePrecision(),
    /** JSON text of `CalendarKeys`. */
    calendarKeys: text(),
    /** The secret in force, which a rotation replaces. */
    activePingKey: text(),

    // What operators chose.
    overrideCron: text(),
    overrideTimeZone: text(),
    /** Whether an operator's enable or disable outranks the definition's `enabled`. */
    stateChosen: boolean().notNull().default(false),
    disabledAt: instant(),
    disabledBy: text(),
    disabledNote: text(),
    disabledUntil: instant(),

    // Progress.
    /** The fence: raised by everything that could change a plan. */
    version: integer().notNull().default(1),
    cursor: instant().notNull(),
    /** When its next tick is due: the tick, and its spread. */
    nextTick: instant(),
    /** Blocked by a live job, under overlap `queue` or `cancel`. */
    waitingTick: instant(),
    /** Counted only while it has `maxRuns`. */
    runCount: integer().notNull().default(0),
    /** Counted only while it has `disableAfterFailures`. */
    failuresInARow: integer().notNull().default(0),
    finishedAt: instant(),

    // A digest of the history, so that lists and counts need not read it.
    entryCount: integer().notNull().default(0),
    trimmedCount: integer().notNull().default(0),
    /** Differs from `trimmed_count` where entries were trimmed by a version that kept no book. */
    filedCount: integer(),
    /** Of ticks before this, some have no entry any more. */
    forgottenBefore: instant(),
    lastMissedSeq: integer().notNull().default(0),
    lastRunSeq: integer().notNull().default(0),
    lastRunAt: instant(),
    lastJobId: bigint({ mode: "bigint" }),
    lastSweptState: text({ enum: finalStates }),
    // Its last Completed run, once that job has been swept.
    sweptCompletedTick: instant(),
    sweptResult: json(),

    // The newest missed ticks with no run between them. They are remembered after their entries have been trimmed.
    missedFrom: instant(),
    missedTo: instant(),
    missedCount: integer().notNull().default(0),
    missedCountExact: boolean().notNull().default(true),
    madeUpBy: text({ enum: makeUps }),
    /** When the last of them was settled, which may be long after. */
    missNotedAt: instant(),
  },
  (table) => [
    index("schedules_due").on(sql`least(${table.nextTick}, ${table.disabledUntil})`, table.id),
    index("schedules_by_last_run").on(table.lastRunAt, table.id),
    // The rest are partial, so that most ticks write to none of them.
    index("schedules_frequent")
      .on(table.nextTick, table.cursor)
      .where(sql`next_tick - cursor <= interval '1 minute'`),
    index("schedules_missed")
      .on(table.id)
      .where(sql`last_missed_seq > last_run_seq`),
    index("schedules_by_miss")
      .on(sql`greatest(missed_to, miss_noted_at)`)
      .where(sql`last_missed_seq > 0`),
    index("schedules_disabled")
      .on(table.disabledBy)
      .where(sql`disabled_at is not null`),
    index("schedules_lacking_calendars")
      .on(table.id)
      .where(sql`calendar_keys like '%:null%'`),
    index("schedules_retired")
      .on(table.name)
      .where(sql`retired_at is not null`),
    index("schedules_following")
      .on(table.follows)
      .where(sql`follows is not null`),
    index("schedules_waiting")
      .on(table.id)
      .where(sql`waiting_tick is not null`),
    index("schedules_finished")
      .on(table.finishedAt)
      .where(sql`finished_at is not null`),
    index("schedules_with_deadlines")
      .on(table.id)
      .where(sql`late_after_ms is not null`),
    index("schedules_with_calendars")
      .on(table.id)
      .where(sql`calendar_keys is not null`),
    ...checks("schedules", {
      overlap: isOneOf(table.overlap, overlapPolicies),
      catch_up: isOneOf(table.catchUp, catchUpPolicies),
      grace: sql`grace_ms >= 0`,
      only_disabled_has_an_end: sql`disabled_until is null or disabled_at is not null`,
      digest_is_of_its_entries: sql`last_run_seq <= entry_count and last_missed_seq <= entry_count`,
    }),
  ],
);

/** A schedule that is made again goes on from this revision, so that an edit of its predecessor is a conflict. */
export const removedSchedules = tickbook.table("removed_schedules", {
  name: text().primaryKey(),
  revision: integer().notNull(),
});
