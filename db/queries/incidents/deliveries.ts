import type { Session } from "../../database.ts";
import { sql, type SQL } from "../../drizzle.ts";
import type { Outbox } from "./outbox.ts";

/** `failure` is null for an alert that was taken. */
export async function noteDelivery(
  session: Session,
  { app, channel }: Outbox,
  failure: string | null,
): Promise<void> {
  const at = (isSo: boolean): SQL => sql`case when ${isSo}::boolean then ${session.now} end`;
  await session.query(sql`
    insert into tickbook.alert_deliveries as last (app, channel, delivered_at, failed_at, failure)
    values (${app}, ${channel}, ${at(failure === null)}, ${at(failure !== null)}, ${failure})
    on conflict (app, channel) do update
    set delivered_at = coalesce(excluded.delivered_at, last.delivered_at),
        failed_at = excluded.failed_at, failure = excluded.failure`);
}

export interface StoredReceiver extends Outbox {
  isServed: boolean;
  deliveredAt: Date | null;
  failedAt: Date | null;
  failure: string | null;
  backlog: number;
  oldestAt: Date | null;
}

/** Those that live nodes send to, and those for which alerts wait. */
export function listReceivers(session: Session): Promise<StoredReceiver[]> {
  return session.query(sql`
    select app, channel, is_served is true as is_served, delivered_at, failed_at, failure,
           coalesce(backlog, 0) as backlog, oldest_at
    from (
      select distinct app, json_array_elements_text(receivers) as channel, true as is_served
      from tickbook.nodes where alive_until > ${session.now}
    ) served full join (
      select app, channel, count(*)::integer as backlog, min((alert ->> 'at')::timestamptz) as oldest_at
      from tickbook.alert_outbox group by app, channel
    ) waiting using (app, channel)
    left join tickbook.alert_deliveries using (app, channel)
    order by app, channel collate "C"`);
}

/** Alerts for a receiver that has left the config are never tried, and so never given up. */
export async function deleteOrphanedAlerts(session: Session): Promise<void> {
  await session.query(sql`
    delete from tickbook.alert_outbox o
    where send_at < ${session.now} - interval '2 days' and exists (
      select from tickbook.nodes where app = o.app and started_at < ${session.now} - interval '1 hour'
    ) and not exists (
      select from tickbook.nodes where app = o.app and jsonb_exists(receivers::jsonb, o.channel)
    )`);
}
