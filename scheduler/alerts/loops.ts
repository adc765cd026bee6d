import type { Context } from "../runtime/context.ts";
import { Loop } from "../runtime/loop.ts";
import { channelsOf } from "./channels.ts";
import { createCourier } from "./courier.ts";
import { callUrl } from "./request.ts";
import { Watcher } from "./watcher.ts";

const pingEveryMs = 60_000;

/** Falls silent when passes stop, which is what an outside monitor notices. */
function createPinger(context: Context, url: string, isScheduling: () => Promise<boolean>): Loop {
  async function ping(): Promise<void> {
    if (!(await isScheduling())) return;
    await callUrl(url).catch((error: Error) =>
      context.logger.warn({}, `Could not ping heartbeatUrl: ${error.message}`),
    );
  }
  return new Loop(context, { name: "heartbeat ping", step: ping, pollMs: () => pingEveryMs });
}

/** None where the config asks for no alerts. */
export function createAlertLoops(context: Context, isScheduling: () => Promise<boolean>): Loop[] {
  const { alerts } = context.settings;
  const channels = channelsOf(alerts);
  const couriers = channels.map((channel) => createCourier(context, channel));
  const wakeCouriers = (): void => couriers.forEach((courier) => courier.wake());
  return [
    ...couriers,
    ...(channels.length > 0 ? [new Watcher(context, channels, wakeCouriers).loop] : []),
    ...(alerts.heartbeatUrl ? [createPinger(context, alerts.heartbeatUrl, isScheduling)] : []),
  ];
}
