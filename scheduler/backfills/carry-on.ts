// A tick leaves its backfill's list in the transaction that makes its job, so no kill can lose it or run it twice.
import {
  addTicks,
  listReadyBackfills,
  recordTurns,
  type ReadyBackfill,
} from "../../db/queries/backfills/progress.ts";
import { noteReplays } from "../../db/queries/schedules/misses.ts";
import type { StoredSchedule } from "../../db/queries/schedules/stored.ts";
import { lockSchedules } from "../../db/queries/schedules/write.ts";
import { listStanding, spansIn, standingsOf } from "../book/spans.ts";
import type { Context } from "../runtime/context.ts";
import { settleLocked, writeSchedules, type ScheduleWriter } from "../schedules/writer.ts";
import { standingPlan } from "../ticks/planner.ts";
import { isChosen } from "./choose.ts";

type Ready = ReadyBackfill & { schedule: StoredSchedule };

/** Between all the backfills of a step, since their schedules are locked meanwhile. */
const mostListedAtOnce = 10_000;

/** For catch-ups, which a pass begins with only their range. */
async function listMore({ session }: ScheduleWriter, backfills: Ready[]): Promise<void> {
  const periods = backfills.map(({ schedule, unlistedFrom, rangeEnd }) => ({
    schedule,
    from: Number(unlistedFrom),
    to: Number(rangeEnd),
  }));
  const spans = await spansIn(session, periods);
  const most = Math.ceil(mostListedAtOnce / backfills.length);
  const listings = backfills.map(({ id, choice }, index) => {
    const { from, to } = periods[index]!;
    const chosen = standingsOf(spans[index]!).filter(({ span }) => isChosen(span, choice));
    const ticks = listStanding(chosen, from, to, most + 1).map(({ tick }) => new Date(tick));
    return { id, ticks: ticks.slice(0, most), unlistedFrom: ticks[most] ?? null };
  });
  await addTicks(session, listings);
}

/** Each tick is judged again when its turn comes, as a retry or a replay may have seen to it since. */
async function takeTurns(writer: ScheduleWriter, backfills: Ready[]): Promise<void> {
  const { session } = writer;
  const periods = backfills.map(({ schedule, ticks }) => ({
    schedule,
    from: ticks[0] ?? 0,
    to: (ticks.at(-1) ?? -1) + 1,
  }));
  const spans = await spansIn(session, periods);
  const turns = backfills.map((backfill, index) => {
    const standings = standingsOf(spans[index]!);
    const runs = backfill.ticks.filter((tick) =>
      listStanding(standings, tick, tick + 1).every(({ span }) => isChosen(span, backfill.choice)),
    );
    return { backfill, runs };
  });

  const running = turns.filter(({ runs }) => runs.length > 0);
  await settleLocked(
    writer,
    running.map(({ backfill, runs }) => ({
      plan: { ...standingPlan(backfill.schedule), runs },
      schedule: backfill.schedule,
      source: "backfill",
      backfill,
    })),
  );
  await noteReplays(
    session,
    running.flatMap(({ backfill, runs }) =>
      runs.map((tick) => ({ id: backfill.scheduleId, tick: new Date(tick) })),
    ),
  );
  await recordTurns(
    session,
    turns.map(({ backfill: { id, ticks }, runs }) => ({
      id,
      upTo: ticks.length > 0 ? new Date(ticks.at(-1)!) : null,
      passedOver: ticks.length - runs.length,
    })),
  );
}

/** Takes one backfill of each schedule a step further. Gives whether it did. */
export function carryOnBackfills(context: Context, names: string[]): Promise<boolean> {
  return writeSchedules(context, async (writer) => {
    const schedules = await lockSchedules(writer.session, names, { skipLocked: true });
    const byId = new Map(schedules.map((schedule) => [schedule.id, schedule]));
    const ready = (await listReadyBackfills(writer.session, [...byId.keys()])).map((backfill) => ({
      ...backfill,
      schedule: byId.get(backfill.scheduleId)!,
    }));
    const needsListing = ({ ticks, unlistedFrom }: Ready): boolean =>
      ticks.length === 0 && unlistedFrom !== null;
    const [unlisted, listed] = [
      ready.filter(needsListing),
      ready.filter((backfill) => !needsListing(backfill)),
    ];
    if (unlisted.length > 0) await listMore(writer, unlisted);
    if (listed.length > 0) await takeTurns(writer, listed);
    return ready.length > 0;
  });
}
