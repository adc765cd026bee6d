import type { ViewData } from "@/server/views/index";

export type ScheduleRow = ViewData<"recurring">["schedules"]["items"][number];
export type ScheduleDetails = NonNullable<ViewData<"schedule">>;
