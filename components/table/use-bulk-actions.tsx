import { toast } from "sonner";
import { usePerform } from "@/components/live/use-perform";
import { Dialog } from "@/components/ui/dialog";
import { useDialogs } from "@/components/ui/dialog-host";
import { counted, formatCount } from "@/components/ui/words";
import type { BulkResult } from "@/scheduler/schedules/shapes";
import type { Outcome } from "@/server/actions/outcome";
import type { Selection } from "./use-selection";

export interface BulkAction {
  /** "Enable". */
  verb: string;
  /** "Enabled". */
  done: string;
  /** Why it leaves a row alone: "already enabled". */
  unchanged: string;
  run(): Promise<Outcome<BulkResult>>;
}

interface BulkActions {
  /** "12 recurring jobs". */
  subject: string;
  perform(action: BulkAction): Promise<boolean>;
  /** Says what will happen, and asks first. */
  confirm(action: BulkAction & { description: string; danger?: boolean }): void;
}

export function useBulkActions(selection: Selection, noun: string): BulkActions {
  const performOne = usePerform();
  const { open } = useDialogs();
  const subject = `${selection.all && selection.capped ? "at least " : ""}${counted(selection.count, noun)}`;

  function perform({ verb, done, unchanged, run }: BulkAction): Promise<boolean> {
    return performOne(`${verb.toLowerCase()} ${subject}`, run(), (result) => {
      toast.success(`${done} ${counted(result.affected, noun)}`, {
        description: result.unchanged > 0 && `${formatCount(result.unchanged)} left alone: ${unchanged}.`,
      });
      selection.clear();
    });
  }

  return {
    subject,
    perform,
    confirm: ({ description, danger, ...action }) =>
      open(
        <Dialog
          title={`${action.verb} ${subject}?`}
          description={description}
          danger={danger}
          confirm={action.verb}
          onConfirm={() => perform(action)}
        />,
      ),
  };
}
