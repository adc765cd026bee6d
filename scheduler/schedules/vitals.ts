import type { Database } from "../../db/database.ts";
import { anyOf } from "../../db/queries/incidents/scope.ts";
import { hasMoreSchedulesThan, listVitals, type StoredVitals } from "../../db/queries/schedules/vitals.ts";
import { lateTicks } from "../incidents/kinds/late.ts";

/** Each is several series in a monitor. */
const mostListed = 1000;

export interface Vitals {
  schedules: StoredVitals[];
  /** Set where there are too many to list. Then it has the oldest 1,000 that are failing, missed or late. */
  onlyTroubled: boolean;
}

export function readVitals(database: Database): Promise<Vitals> {
  return database.transaction(async (session) => {
    const onlyTroubled = await hasMoreSchedulesThan(session, mostListed);
    const { affects = anyOf([]) } = await lateTicks({ session, scope: {}, nodes: [] });
    return { schedules: await listVitals(session, affects, onlyTroubled, mostListed), onlyTroubled };
  });
}
