import { Pause, Play, RotateCcw, Zap } from "lucide-react";
import type { ReactNode } from "react";
import { DisableDialog } from "@/components/schedule/disable-dialog";
import { useBulkActions } from "@/components/table/use-bulk-actions";
import type { Selection } from "@/components/table/use-selection";
import { Button } from "@/components/ui/button";
import { useDialogs } from "@/components/ui/dialog-host";
import type { ScheduleFilter } from "@/scheduler/schedules/requests";
import {
  disableSchedules,
  enableSchedules,
  replayMissedTicks,
  triggerSchedules,
} from "@/server/actions/schedules";

export function BulkButtons({
  selection,
  filter,
}: {
  selection: Selection;
  filter: ScheduleFilter;
}): ReactNode {
  const { subject, perform, confirm } = useBulkActions(selection, "recurring job");
  const { open } = useDialogs();
  const target = selection.all ? { filter } : { names: selection.keys };

  const trigger = (): void =>
    confirm({
      verb: "Trigger",
      done: "Triggered",
      unchanged: "no longer there",
      description: "Each gets one extra job now, even where it is disabled or a job is still live.",
      run: () => triggerSchedules(target),
    });

  const enable = (): void =>
    confirm({
      verb: "Enable",
      done: "Enabled",
      unchanged: "already enabled",
      description: "Each runs at its next tick. Skipped ticks are not made up.",
      run: () => enableSchedules(target),
    });

  const disable = (): void =>
    open(
      <DisableDialog
        subject={subject}
        onDisable={(pause) =>
          perform({
            verb: "Disable",
            done: "Disabled",
            unchanged: "already disabled",
            run: () => disableSchedules(target, pause),
          })
        }
      />,
    );

  const replay = (): void =>
    confirm({
      verb: "Replay",
      done: "Replayed",
      unchanged: "no missed tick to replay",
      description: "Each gets one job, for its newest missed tick.",
      run: () => replayMissedTicks(target),
    });

  return (
    <>
      <Button small icon={Zap} onClick={trigger}>
        Trigger
      </Button>
      <Button small icon={Play} onClick={enable}>
        Enable
      </Button>
      <Button small icon={Pause} onClick={disable}>
        Disable
      </Button>
      <Button small icon={RotateCcw} onClick={replay}>
        Replay missed
      </Button>
    </>
  );
}
