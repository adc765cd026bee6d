import type { Context } from "../../runtime/context.ts";
import type { Loop } from "../../runtime/loop.ts";
import { createCourier } from "./courier.ts";
import { createPinger } from "./pinger.ts";
import { receiversOf } from "./receivers.ts";
import { Watcher } from "./watcher.ts";

/** None where the config asks for no alerts. */
export function createAlertLoops(context: Context, isWorking: () => Promise<boolean>): Loop[] {
  const { alerts } = context.settings;
  const receivers = receiversOf(context.settings);
  const couriers = receivers.map((receiver) => createCourier(context, receiver));
  const wakeCouriers = (): void => couriers.forEach((courier) => courier.wake());
  return [
    ...couriers,
    ...(receivers.length > 0 ? [new Watcher(context, receivers, wakeCouriers).loop] : []),
    ...(alerts.heartbeatUrl ? [createPinger(context, alerts.heartbeatUrl, isWorking)] : []),
  ];
}
