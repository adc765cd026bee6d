import { parseAsStringLiteral } from "nuqs/server";
import { schedulesParams } from "@/components/schedules/list/search-params";
import { keysOf } from "@/components/ui/words";

export const spanWords = { "10m": "10 minutes", "1h": "1 hour", "24h": "24 hours", "7d": "7 days" };

export const timelineParams = {
  ...schedulesParams,
  /** Auto has the server take one that can be drawn. */
  span: parseAsStringLiteral([...keysOf(spanWords), "auto"]).withDefault("auto"),
};
