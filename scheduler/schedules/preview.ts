import type { z } from "zod";
import { readNow, type Session } from "../../db/database.ts";
import type { StoredSchedule } from "../../db/queries/schedules/stored.ts";
import { readSchedules } from "../../db/queries/schedules/write.ts";
import { fieldError } from "../errors.ts";
import { includedTicks, listedTicks, listTicks, takingTicksFrom, type Timing } from "../timing/index.ts";
import { runsLeftOf } from "../ticks/planner.ts";
import { optionsIn, resolve } from "../ticks/timing-in-force.ts";
import { quoted } from "../words.ts";
import { checkPreview } from "./check-definition.ts";
import { anchorOf } from "./define.ts";
import { bindCalendars, calendarFaults } from "./references.ts";
import type { previewOptionsSchema } from "./requests.ts";

type Previewed = Parameters<typeof resolve>[0] & Pick<StoredSchedule, "follows" | "maxRuns" | "runCount">;

const mostTicks = 1000;

/** The ticks that would run if nothing failed. A follower's are those of the schedule at the top of its chain. */
export async function comingRuns(
  session: Session,
  schedule: Previewed,
  from: number,
): Promise<Pick<Timing, "next">> {
  const chain = [schedule];
  const seen = new Set<string>();
  for (let name = schedule.follows; name !== null && !seen.has(name); name = chain[0]!.follows) {
    const [upstream] = await readSchedules(session, [name]);
    if (!upstream) return listedTicks([]);
    seen.add(name);
    chain.unshift(upstream);
  }

  let ticks: Pick<Timing, "next"> | undefined;
  for (const link of chain) {
    const { timing } = resolve(link);
    if (!timing) return listedTicks([]);
    const own = includedTicks(ticks ? takingTicksFrom(ticks, timing, optionsIn(link)) : timing);
    const runsLeft = runsLeftOf(link);
    const last = runsLeft > mostTicks ? Infinity : (listTicks(own, from, Infinity, runsLeft).at(-1) ?? from);
    ticks = { next: (after) => (after < last ? own.next(after) : null) };
  }
  return ticks!;
}

/** As if it were stored at `from`. Under the name of a stored schedule, it goes on from that one's start and runs. */
export async function previewTicks(
  session: Session,
  given: unknown,
  options: z.output<typeof previewOptionsSchema>,
): Promise<Date[]> {
  const { fields, timing } = checkPreview(given);
  const [bound] = await bindCalendars(session, [timing]);
  const [message] = await calendarFaults(session, bound!);
  if (message) throw fieldError({ field: "except", code: "invalid_input", message });

  const { name = fields.job, after: follows = null, maxRuns = null } = fields;
  const named = await readSchedules(
    session,
    [name, follows].filter((each) => each != null),
  );
  if (follows !== null && !named.some((schedule) => schedule.name === follows)) {
    throw fieldError({
      field: "after",
      code: "invalid_input",
      message: `There is no schedule named ${quoted(follows)} to follow.`,
    });
  }
  const stored = named.find((schedule) => schedule.name === name);
  const from = options.from ?? (await readNow(session));
  const anchorMs = anchorOf(timing, stored?.anchorMs ?? null, from);
  const schedule = { ...bound!, anchorMs, follows, maxRuns, runCount: stored?.runCount ?? 0 };
  const runs = await comingRuns(session, schedule, from.getTime());
  return listTicks(runs, from.getTime(), Infinity, options.count).map((tick) => new Date(tick));
}
