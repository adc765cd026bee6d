import { parseAsStringLiteral, type inferParserType } from "nuqs/server";
import { parseAsPage, parseAsText } from "@/components/filters/address";
import type { ScheduleQuery } from "@/scheduler/schedules/requests";

export const statuses = ["failing", "missed", "running", "disabled", "attention"] as const;

export type Sort = NonNullable<ScheduleQuery["sort"]>;
const sorts: Sort[] = ["name", "-name", "nextExecution", "-nextExecution", "lastExecution", "-lastExecution"];

export const recurringParams = {
  q: parseAsText,
  job: parseAsText,
  namePrefix: parseAsText,
  status: parseAsStringLiteral(statuses),
  sort: parseAsStringLiteral(sorts).withDefault("name"),
  page: parseAsPage,
};

export type ScheduleFilters = Omit<inferParserType<typeof recurringParams>, "sort" | "page">;
