import { createHash } from "node:crypto";
import { and, eq, gt } from "drizzle-orm";
import { defineJob } from "tickbook";
import { z } from "zod";
import { db, messages } from "../db";
import { ofTenant, send } from "./mail";

const position = z
  .object({ lastId: z.int(), done: z.int(), seal: z.string() })
  .default({ lastId: 0, done: 0, seal: "" });

/** Chains a hash through all of a tenant's messages. After a deploy it goes on from the last page that it saved. */
export const sealArchive = defineJob({
  name: "seal-archive",
  input: ofTenant,
  group: ({ tenantId }) => tenantId,
  isolation: "process",
  timeout: { after: "1h" },
  async run({ input: { tenantId }, checkpoint, progress }) {
    const isOwn = eq(messages.tenantId, tenantId);
    const total = await db.$count(messages, isOwn);
    let { lastId, done, seal } = position.parse(checkpoint.value);
    while (done < total) {
      const page = await db
        .select()
        .from(messages)
        .where(and(isOwn, gt(messages.id, lastId)))
        .orderBy(messages.id)
        .limit(1000);
      if (page.length === 0) break;
      for (const { text } of page) {
        seal = createHash("sha256")
          .update(seal + text)
          .digest("hex");
      }
      [lastId, done] = [page.at(-1)!.id, done + page.length];
      await checkpoint.save({ lastId, done, seal });
      progress(Math.min(done / total, 1), `${done} of ${total} messages`);
    }
    await send(tenantId, `Your archive is sealed: ${seal.slice(0, 12)}.`);
  },
});
