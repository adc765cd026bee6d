import { z } from "zod";
import { startReceiver } from "./receiver.ts";

const common = { routing_key: z.string().length(32), dedup_key: z.string().max(255) };

/** The fields and limits that PagerDuty's documentation gives for its Events API v2. */
const eventSchema = z.discriminatedUnion("event_action", [
  z.strictObject({ ...common, event_action: z.literal("resolve") }),
  z.strictObject({
    ...common,
    event_action: z.literal("trigger"),
    payload: z.strictObject({
      summary: z.string().min(1).max(1024),
      source: z.string().min(1),
      severity: z.enum(["critical", "error", "warning", "info"]),
      timestamp: z.iso.datetime().optional(),
      component: z.string().optional(),
      group: z.string().optional(),
      class: z.string().optional(),
      custom_details: z.looseObject({}).optional(),
    }),
    client: z.string().optional(),
    client_url: z.url().optional(),
    links: z.array(z.strictObject({ href: z.url(), text: z.string().optional() })).optional(),
  }),
]);

/** Stands for PagerDuty: a trigger opens an alert unless its key has one open, and a resolve ends that one. */
export async function startPagerDuty() {
  const receiver = await startReceiver();
  const open = new Map<string, string>();
  const pages: string[] = [];
  receiver.answer = ({ body }) => {
    const event = eventSchema.safeParse(JSON.parse(body)).data;
    if (!event || Buffer.byteLength(body) > 512_000) return [400];
    const key = `${event.routing_key} ${event.dedup_key}`;
    if (event.event_action === "resolve") open.delete(key);
    else if (!open.has(key)) pages.push(open.set(key, event.payload.summary).get(key)!);
    return [202];
  };
  return { url: receiver.url, key: "0123456789abcdef".repeat(2), pages, open: () => [...open.values()] };
}
