// What is asked of one schedule's past.
import { readReach, type Reach } from "../../db/queries/book/spans.ts";
import type { StoredSchedule } from "../../db/queries/schedules/stored.ts";
import { checkName, instantSchema } from "../fields.ts";
import { parse } from "../parse.ts";
import type { Context } from "../runtime/context.ts";
import type { SchedulesApi } from "./api.ts";
import { comingRuns } from "./preview.ts";
import { noSuchSchedule, readStored } from "./read.ts";
import { readAccount } from "../book/account.ts";
import { readHistory } from "../book/history.ts";
import { checkOrder } from "../book/range.ts";
import { accountQuerySchema, dateSchema, historyQuerySchema } from "../book/requests.ts";
import { explainDay, explainTick } from "../book/why.ts";

export function createPastApi(context: Context): Pick<SchedulesApi, "history" | "account" | "why" | "day"> {
  const { database } = context;

  async function find(name: string): Promise<[StoredSchedule, Reach]> {
    const schedule = await readStored(database, checkName(name));
    const reach = await readReach(database, schedule.id);
    if (!reach) throw noSuchSchedule(name);
    return [schedule, reach];
  }

  return {
    async history(name, query = {}) {
      const checked = parse(historyQuerySchema, query, "The query");
      checkOrder(checked.from, checked.to);
      return readHistory(context, database, await readStored(database, checkName(name)), checked);
    },

    async account(name, query = {}) {
      const checked = parse(accountQuerySchema, query, "The range");
      return readAccount(database, ...(await find(name)), checked);
    },

    async why(name, instant) {
      const at = parse(instantSchema, instant, "instant");
      const [schedule, reach] = await find(name);
      const coming = await comingRuns(database, schedule, reach.now.getTime());
      return explainTick(database, { schedule, reach, coming }, at.getTime());
    },

    async day(name, date) {
      const checked = parse(dateSchema, date, "date");
      return explainDay(database, ...(await find(name)), checked);
    },
  };
}
