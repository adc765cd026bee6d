import { parseAsStringLiteral } from "nuqs/server";
import { recurringParams } from "@/components/recurring/params";
import { keysOf } from "@/components/ui/words";

export const spanWords = { "1h": "1 hour", "24h": "24 hours", "7d": "7 days" };

export const timelineParams = {
  ...recurringParams,
  span: parseAsStringLiteral(keysOf(spanWords)).withDefault("24h"),
};
