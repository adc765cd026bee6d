import { useRouter } from "next/navigation";
import { toast } from "sonner";
import { useJobActions } from "@/components/job/use-job-actions";
import { usePerform } from "@/components/live/use-perform";
import { paths } from "@/components/paths";
import { deleteSchedule, revertOverride } from "@/server/actions/definitions";
import {
  disableSchedule,
  enableSchedule,
  replayTick,
  triggerSchedule,
  type Pause,
} from "@/server/actions/schedules";
import type { ScheduleRow } from "./types";

/** Each resolves to whether it worked, having said so in a toast. */
export interface ScheduleActions {
  trigger(): Promise<boolean>;
  disable(pause?: Pause): Promise<boolean>;
  enable(): Promise<boolean>;
  replay(tick: string): Promise<boolean>;
  revert(): Promise<boolean>;
  remove(): Promise<boolean>;
}

export function useScheduleActions(schedule: ScheduleRow): ScheduleActions {
  const { name } = schedule;
  const perform = usePerform();
  const router = useRouter();
  const jobs = useJobActions();

  function reportJob(title: string): (made: { jobId: string }) => void {
    return ({ jobId }) =>
      toast.success(title, { action: { label: "View job", onClick: () => router.push(paths.job(jobId)) } });
  }

  /** Puts back the state from which the action started. */
  function undo(): Promise<boolean> {
    if (schedule.enabled) return actions.enable();
    return actions.disable({ note: schedule.disabledNote, until: schedule.disabledUntil });
  }

  function undoUnless(alreadyThere: boolean): { label: string; onClick: () => unknown } | undefined {
    return alreadyThere ? undefined : { label: "Undo", onClick: undo };
  }

  const actions: ScheduleActions = {
    trigger: () => perform(`trigger ${name}`, triggerSchedule(name), reportJob(`Triggered ${name}`)),
    replay: (tick) =>
      perform("replay the tick", replayTick(name, tick), reportJob(`Replayed a tick of ${name}`)),
    disable: (pause) =>
      perform(`disable ${name}`, disableSchedule(name, pause), ({ liveJobId }) =>
        toast.success(`Disabled ${name}`, {
          action: undoUnless(!schedule.enabled),
          ...(liveJobId && {
            description: `Job ${liveJobId} is still live.`,
            cancel: { label: "Cancel job", onClick: () => jobs.cancel(liveJobId) },
            duration: 20_000,
          }),
        }),
      ),
    enable: () =>
      perform(`enable ${name}`, enableSchedule(name), () =>
        toast.success(`Enabled ${name}`, { action: undoUnless(schedule.enabled) }),
      ),
    revert: () =>
      perform("revert the override", revertOverride(name, schedule.revision), () =>
        toast.success(`Reverted ${name} to its declaration`),
      ),
    remove: () =>
      perform(`delete ${name}`, deleteSchedule(name), () => {
        toast.success(`Deleted ${name}`);
        if (location.pathname !== "/recurring") router.replace("/recurring");
      }),
  };
  return actions;
}
