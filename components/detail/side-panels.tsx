import type { ReactNode } from "react";
import { JobsLink } from "@/components/job/jobs-link";
import { PolicyFacts } from "@/components/job/policy-facts";
import { choices } from "@/components/schedule/choices";
import { LastExecution, LastResult, NextExecution } from "@/components/schedule/executions";
import { skipsTick } from "@/components/schedule/skips-tick";
import { TickList } from "@/components/schedule/tick-list";
import type { ScheduleDetails, ScheduleRow } from "@/components/schedule/types";
import { formatDuration } from "@/components/time/format";
import { Fact, Facts } from "@/components/ui/facts";
import { Panel } from "@/components/ui/panel";

export function Standing({ schedule }: { schedule: ScheduleRow }): ReactNode {
  const parts = {
    "Last Result": LastResult,
    "Last Execution": LastExecution,
    "Next Execution": NextExecution,
  };
  return (
    <dl className="flex flex-wrap gap-x-4 gap-y-2 max-sm:justify-between sm:gap-x-8">
      {Object.entries(parts).map(([label, Part]) => (
        <div key={label}>
          <dt className="text-xs text-muted">{label}</dt>
          <dd className="flex h-6 items-center font-medium">
            <Part schedule={schedule} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function NextTicksPanel({ details: { schedule, upcoming } }: { details: ScheduleDetails }): ReactNode {
  if (schedule.error) return null;
  return (
    <Panel title="Next ticks" aside={schedule.timeZone}>
      <div className="px-4 py-2">
        <TickList
          label="Next ticks"
          ticks={upcoming}
          timeZone={schedule.timeZone}
          aside={(tick) => (skipsTick(schedule, tick.at) ? "Will be skipped" : null)}
        />
      </div>
    </Panel>
  );
}

function ChoiceFact({ field, schedule }: { field: keyof typeof choices; schedule: ScheduleRow }): ReactNode {
  const { label, options } = choices[field];
  return <Fact label={label}>{(options as Record<string, string>)[schedule[field]]}</Fact>;
}

export function DefinitionPanel({
  details: { schedule, policies },
}: {
  details: ScheduleDetails;
}): ReactNode {
  return (
    <Panel title="Definition" aside={schedule.declared && "Declared in a file"}>
      <Facts>
        <Fact label="Job type">
          <JobsLink by="job" name={schedule.job} />
        </Fact>
        <Fact label="Queue">
          <JobsLink by="queue" name={schedule.queue} />
        </Fact>
        <ChoiceFact field="overlap" schedule={schedule} />
        <ChoiceFact field="catchUp" schedule={schedule} />
        <Fact label="Grace">{formatDuration(schedule.grace)}</Fact>
        {schedule.dialect !== "strict" && <ChoiceFact field="dialect" schedule={schedule} />}
        {schedule.dayMatch !== "either" && <ChoiceFact field="dayMatch" schedule={schedule} />}
        {schedule.repeatedHour !== "first" && <ChoiceFact field="repeatedHour" schedule={schedule} />}
        <PolicyFacts policies={policies} />
      </Facts>
    </Panel>
  );
}
