import {
  cancelBackfill,
  findOverlapping,
  insertBackfill,
  listBackfills,
  type StoredBackfill,
} from "../../db/queries/backfills/backfills.ts";
import { addTicks } from "../../db/queries/backfills/progress.ts";
import { readReach } from "../../db/queries/book/spans.ts";
import { recordAudit } from "../../db/queries/system/audit.ts";
import { checkOrder, daysOf, edgeOf } from "../book/range.ts";
import { TickbookError } from "../errors.ts";
import { actorOf, checkName, type ActorOptions } from "../fields.ts";
import { parse } from "../parse.ts";
import { pick } from "../pick.ts";
import { assertOwned } from "../rights.ts";
import type { Context } from "../runtime/context.ts";
import { differences } from "../differences.ts";
import { noSuchSchedule, readStored } from "../schedules/read.ts";
import { assertRunsHere } from "../schedules/trigger-and-replay.ts";
import { lockOwned, writeSchedules } from "../schedules/writer.ts";
import { quoted } from "../words.ts";
import { chooseTicks, type ChosenTick } from "./choose.ts";
import {
  backfillIdSchema,
  backfillOptionsSchema,
  backfillQuerySchema,
  type Backfill,
  type BackfillOptions,
  type BackfillPage,
  type BackfillPlan,
  type BackfillQuery,
} from "./shapes.ts";

export interface BackfillsApi {
  get(backfillId: string): Promise<Backfill | null>;
  /** Newest first. */
  list(query?: BackfillQuery): Promise<BackfillPage>;
  /** It starts no more runs. The jobs that it has made go on. */
  cancel(backfillId: string, options?: ActorOptions): Promise<Backfill>;
}

function stateOf({ cancelledBy, finishedAt, isHeld }: StoredBackfill): Backfill["state"] {
  if (finishedAt) return cancelledBy === null ? "finished" : "cancelled";
  return isHeld ? "held" : "running";
}

function backfillFromRow(row: StoredBackfill): Backfill {
  const { completed = 0, failed = 0, cancelled = 0, live = 0 } = row.outcomes ?? {};
  return {
    ...pick(row, [
      "id",
      "scheduleName",
      "concurrency",
      "createdAt",
      "createdBy",
      "finishedAt",
      "cancelledBy",
    ]),
    from: row.rangeStart,
    to: row.rangeEnd,
    only: row.choice,
    state: stateOf(row),
    ticks: row.tickCount,
    remaining: row.remaining,
    passedOver: row.passedOver,
    completed,
    failed,
    cancelled,
    live,
  };
}

function planOf(chosen: ChosenTick[]): BackfillPlan {
  const were: BackfillPlan["were"] = {};
  for (const { was } of chosen) were[was] = (were[was] ?? 0) + 1;
  const [firstTick, lastTick] = [chosen[0], chosen.at(-1)].map((each) => (each ? new Date(each.tick) : null));
  return {
    backfillId: null,
    ticks: chosen.length,
    firstTick: firstTick ?? null,
    lastTick: lastTick ?? null,
    were,
  };
}

export async function beginBackfill(
  context: Context,
  name: string,
  options: BackfillOptions,
): Promise<BackfillPlan> {
  const { database } = context;
  const { actor, only, skipExcluded, concurrency, dryRun, ...range } = parse(
    backfillOptionsSchema,
    options,
    "options",
  );
  const found = await readStored(database, checkName(name));
  assertOwned(context.rights, [found]);
  assertRunsHere(found);
  const reach = await readReach(database, found.id);
  if (!reach) throw noSuchSchedule(name);
  const [from, until] = [edgeOf(daysOf(found), range.from, "from"), edgeOf(daysOf(found), range.to, "to")];
  checkOrder(from, until);
  const to = Math.min(until, reach.now.getTime() + 1);

  // Chosen before the lock is taken, since ticks must not wait for it.
  const chosen = await chooseTicks(database, found, reach, { from, to, only, skipExcluded });
  const plan = planOf(chosen);
  if (dryRun || chosen.length === 0) return plan;

  return writeSchedules(context, async (writer) => {
    const { session } = writer;
    const [schedule] = await lockOwned(writer, [found.name]);
    if (schedule?.id !== found.id) throw noSuchSchedule(name);
    const period = { scheduleId: schedule.id, rangeStart: new Date(from), rangeEnd: new Date(to) };
    const other = await findOverlapping(session, period);
    if (other) {
      const message = `Backfill ${other} of ${quoted(schedule.name)} is under way in that range. Wait for it, or cancel it.`;
      throw new TickbookError("conflict", message);
    }
    const ignoresDisable = (schedule.disabledAt ?? schedule.retiredAt) !== null;
    const id = await insertBackfill(session, {
      ...period,
      choice: only,
      concurrency,
      createdBy: actor,
      ignoresDisable,
    });
    await addTicks(session, [{ id, ticks: chosen.map(({ tick }) => new Date(tick)), unlistedFrom: null }]);
    const asked = {
      backfillId: id,
      from: period.rangeStart,
      to: period.rangeEnd,
      only,
      concurrency,
      ticks: plan.ticks,
    };
    await recordAudit(session, [
      {
        actor,
        action: "backfill",
        targetType: "schedule",
        target: schedule.name,
        changes: differences({}, asked),
      },
    ]);
    writer.leavesWork = true;
    return { ...plan, backfillId: id };
  });
}

export function createBackfillsApi(context: Context): BackfillsApi {
  const { database } = context;

  async function get(backfillId: string): Promise<Backfill | null> {
    const id = backfillIdSchema.safeParse(backfillId).data;
    const [row] = id === undefined ? [] : await listBackfills(database, { id }, 1);
    return row ? backfillFromRow(row) : null;
  }

  async function getExisting(backfillId: string): Promise<Backfill> {
    const backfill = await get(backfillId);
    if (!backfill) throw new TickbookError("not_found", `There is no backfill ${quoted(backfillId)}.`);
    return backfill;
  }

  return {
    get,

    async list(query = {}) {
      const { name, open, cursor, pageSize } = parse(backfillQuerySchema, query, "The query");
      const rows = await listBackfills(database, { name, open, before: cursor }, pageSize + 1);
      const items = rows.slice(0, pageSize).map(backfillFromRow);
      return { items, nextCursor: rows.length > pageSize ? items.at(-1)!.id : null };
    },

    async cancel(backfillId, options) {
      const actor = actorOf(options);
      const { id, scheduleName } = await getExisting(backfillId);
      await writeSchedules(context, async (writer) => {
        await lockOwned(writer, [scheduleName]);
        if (!(await cancelBackfill(writer.session, id, actor))) return;
        const changes = differences({}, { backfillId: id });
        await recordAudit(writer.session, [
          { actor, action: "cancel", targetType: "schedule", target: scheduleName, changes },
        ]);
        // The next catch-up may have been waiting for it.
        writer.leavesWork = true;
      });
      return getExisting(id);
    },
  };
}
