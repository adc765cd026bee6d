import { Ban, RotateCcw } from "lucide-react";
import type { ReactNode } from "react";
import { canCancel, canRetry } from "@/components/job/job-button";
import { useBulkActions } from "@/components/table/use-bulk-actions";
import type { Selection } from "@/components/table/use-selection";
import { Button } from "@/components/ui/button";
import type { JobFilter } from "@/scheduler/jobs/requests";
import { cancelJobs, retryJobs } from "@/server/actions/jobs";

export function JobBulkButtons({
  selection,
  filter,
}: {
  selection: Selection;
  filter: JobFilter;
}): ReactNode {
  const { confirm } = useBulkActions(selection, "job");
  const target = selection.all ? { filter } : { ids: selection.keys };

  const retry = (): void =>
    confirm({
      verb: "Retry",
      done: "Retried",
      unchanged: "neither Failed nor Deleted",
      description: "Those that are Failed or Deleted are enqueued again.",
      run: () => retryJobs(target),
    });

  const cancel = (): void =>
    confirm({
      danger: true,
      verb: "Cancel",
      done: "Cancelled",
      unchanged: "already finished",
      description: "Waiting jobs become Deleted, and running ones are asked to stop.",
      run: () => cancelJobs(target),
    });

  return (
    <>
      <Button small icon={RotateCcw} disabled={filter.state && !canRetry(filter.state)} onClick={retry}>
        Retry
      </Button>
      <Button small icon={Ban} disabled={filter.state && !canCancel(filter.state)} onClick={cancel}>
        Cancel
      </Button>
    </>
  );
}
