import type { Database } from "../../db/database.ts";
import { isNamed } from "../../db/queries/incidents/scope.ts";
import { hasMoreSchedulesThan } from "../../db/queries/schedules/matching.ts";
import { listVitals, type StoredVitals } from "../../db/queries/schedules/vitals.ts";
import { sharedSearch } from "../incidents/attention.ts";

/** Each is several series in a monitor. */
const mostListed = 1000;

export interface Vitals {
  schedules: StoredVitals[];
  /** Set where there are too many to list. Then it has the oldest 1,000 that are failing, missed or late. */
  onlyTroubled: boolean;
}

export async function readVitals(database: Database): Promise<Vitals> {
  const { incidents } = await sharedSearch(database);
  const isLate = isNamed(
    incidents.flatMap(({ kind, stage, subject }) => (kind === "late" && !stage ? subject : [])),
  );
  return database.transaction(async (session) => {
    const onlyTroubled = await hasMoreSchedulesThan(session, mostListed);
    return { schedules: await listVitals(session, isLate, onlyTroubled, mostListed), onlyTroubled };
  });
}
