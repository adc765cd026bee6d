import type { Session } from "../../database.ts";
import { count, desc, eq, getTableColumns, sql } from "../../drizzle.ts";
import { audit } from "../../schema/system.ts";
import { allOf, columnList, holdsText, idText, milliseconds, tableOf, type Window } from "../../sql.ts";
import type { AuditAction, AuditChanges, AuditTargetType } from "../../vocabulary.ts";
import { jobIdIn } from "../jobs/ids.ts";
import { signReceipt } from "./receipts.ts";

export interface AuditEvent {
  actor: string;
  action: AuditAction;
  targetType: AuditTargetType;
  target: string;
  changes: AuditChanges;
}

const auditColumns = {
  actor: "text",
  action: "text",
  targetType: "text",
  target: "text",
  changes: "json",
} as const;

/** To be called in the transaction that makes the change. */
export async function recordAudit(session: Session, events: AuditEvent[]): Promise<void> {
  if (events.length === 0) return;
  await signReceipt(session);
  const rows = events.map((event) => ({ ...event, changes: JSON.stringify(event.changes) }));
  await session.query(sql`
    insert into tickbook.audit (${columnList(auditColumns)}, at)
    select ${columnList(auditColumns)}, ${session.now} from ${tableOf("given", rows, auditColumns)} order by ordinal`);
}

export async function listAudit(
  session: Session,
  { q, target, targetType, actor, action }: Partial<AuditEvent> & { q?: string },
  window: Window,
): Promise<{ records: (AuditEvent & { id: string; at: Date })[]; count: number }> {
  const matching = allOf(
    // Part of an id would find unrelated jobs.
    q &&
      sql`case ${audit.targetType} when 'job' then ${audit.target} = ${jobIdIn(q)} else ${holdsText(q, audit.target)} end
          or ${holdsText(q, audit.actor)}`,
    target && eq(audit.target, target),
    targetType && eq(audit.targetType, targetType),
    actor && eq(audit.actor, actor),
    action && eq(audit.action, action),
  );
  return session.run(async (orm) => ({
    records: await orm
      .select({ ...getTableColumns(audit), id: idText(audit.id) })
      .from(audit)
      .where(matching)
      .orderBy(desc(audit.id))
      .limit(window.limit)
      .offset(window.offset),
    ...(await orm.select({ count: count() }).from(audit).where(matching))[0]!,
  }));
}

/** Goes through the oldest few, as ids rise with time. */
export async function sweepOldAudit(session: Session, keepMs: number, limit: number): Promise<number> {
  const deleted = await session.query(sql`
    delete from tickbook.audit
    where id in (select id from tickbook.audit order by id limit ${limit}) and at <= ${session.now} - ${milliseconds(keepMs)}
    returning 1`);
  return deleted.length;
}
