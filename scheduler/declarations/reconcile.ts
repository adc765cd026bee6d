import { saveRetention } from "../../db/queries/maintenance/retention.ts";
import { definitionFields, type Definition, type StoredSchedule } from "../../db/queries/schedules/stored.ts";
import { listDeclared } from "../../db/queries/schedules/write.ts";
import { lockDeclarations, type NodeDeclarations } from "../../db/queries/system/nodes.ts";
import { inBatches } from "../batches.ts";
import { declareCalendars, type DeclaredCalendars } from "../calendars/store.ts";
import { retentionOf } from "../maintenance/retention.ts";
import type { Context } from "../runtime/context.ts";
import { changeSchedules } from "../schedules/change-under-lock.ts";
import { defineSchedules } from "../schedules/define.ts";
import { bindCalendars } from "../schedules/references.ts";
import { writeSchedules, type ScheduleWriter } from "../schedules/writer.ts";
import { quoted } from "../words.ts";

const unsetFields = Object.fromEntries(definitionFields.map((field) => [field, null]));

/** Each name's declaration by the newest node that has a good one. */
function mergeDeclarations(newestFirst: NodeDeclarations[]): Map<string, Definition> {
  const oldestFirst = newestFirst.toReversed().flatMap(({ declarations }) => declarations);
  return new Map(oldestFirst.map((definition) => [definition.name, { ...unsetFields, ...definition }]));
}

async function retire(writer: ScheduleWriter, app: string, names: string[]): Promise<void> {
  for (const batch of inBatches(names)) {
    await changeSchedules(writer, batch, (schedule, now) =>
      schedule.declaredBy === app ? { after: { ...schedule, retiredAt: now } } : null,
    );
  }
}

function warnOfCollision({ logger, events }: Context, stored: StoredSchedule, declared: Definition): void {
  logger.warn(
    { schedule: stored.name },
    `The schedule ${quoted(stored.name)} is stored with the job type ${quoted(stored.job)} on the queue ` +
      `${quoted(stored.queue)}, and is now declared with ${quoted(declared.job)} on ${quoted(declared.queue)}. ` +
      "Two applications on this database probably use the same name.",
  );
  events.announce("collision", stored.name);
}

/**
 * Brings the app's schedules, calendars and retention in line with what its live nodes declare, and gives the roster that it went by.
 * `asserted` are the names that this node is declaring now. Only they are created where missing, or taken over from
 * another owner: so a deleted schedule returns at the next start, and not when some node leaves.
 */
export async function reconcile(
  context: Context,
  asserted: ReadonlySet<string>,
  calendars: DeclaredCalendars,
): Promise<string | null> {
  const app = context.settings.app ?? "";
  const { roster, collisions } = await writeSchedules(context, async (writer) => {
    const collisions: [StoredSchedule, Definition][] = [];
    const nodes = await lockDeclarations(writer.session, app);
    if (nodes.length === 0) return { roster: null, collisions };
    if (nodes[0]!.id === context.nodeId) {
      await saveRetention(writer.session, app, retentionOf(context.settings));
      await declareCalendars(writer, calendars);
    }

    const declared = mergeDeclarations(nodes);
    const owned = await listDeclared(writer.session, app);
    const ownedNames = new Set(owned.map(({ name }) => name));
    const definitions = [...declared.values()].filter(
      ({ name }) => asserted.has(name) || ownedNames.has(name),
    );
    await defineSchedules(writer, await bindCalendars(writer.session, definitions), {
      declaredBy: app,
      onExisting(stored, definition) {
        if (asserted.has(stored.name) && stored.job !== definition.job) collisions.push([stored, definition]);
      },
    });

    // A bad entry still declares its name, so that its last good definition stays in force.
    const badlyDeclared = new Set(nodes.flatMap((node) => node.declarationProblems.map(({ name }) => name)));
    const undeclared = owned.filter(
      ({ name, retired }) => !retired && !declared.has(name) && !badlyDeclared.has(name),
    );
    await retire(
      writer,
      app,
      undeclared.map(({ name }) => name),
    );
    return { roster: nodes[0]!.roster, collisions };
  });
  for (const [stored, definition] of collisions) warnOfCollision(context, stored, definition);
  return roster;
}
