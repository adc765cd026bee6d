import { timelineQuerySchema } from "../../scheduler/schedules/requests.ts";
import { jobTypeNames } from "./job-types.ts";
import { markOf } from "./marks.ts";
import { defineView, together } from "./view.ts";

export const timelineView = defineView(timelineQuerySchema, async (tickbook, query) => {
  const { timeline, nodes } = await together({
    timeline: tickbook.schedules.timeline({ ...query, pageSize: 25 }),
    nodes: tickbook.system.nodes(),
  });
  return {
    ...timeline,
    jobTypes: jobTypeNames(tickbook, nodes),
    lanes: timeline.lanes.map(({ schedule, entries, ticks, ...lane }) => {
      const { id, name, cron, description, timeZone, enabled, disabledUntil, retiredAt } = schedule;
      return {
        ...lane,
        ...{ id, name, timeZone, enabled, disabledUntil, retiredAt },
        reading: description ?? cron,
        marks: entries.map(markOf),
        ticks: ticks.map(Number),
      };
    }),
  };
});
