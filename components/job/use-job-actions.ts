import { toast } from "sonner";
import { usePerform } from "@/components/live/use-perform";
import { cancelJob, retryJob } from "@/server/actions/jobs";

export function useJobActions(): Record<"cancel" | "retry", (id: string) => Promise<boolean>> {
  const perform = usePerform();
  return {
    cancel: (id) =>
      perform(`cancel job ${id}`, cancelJob(id), (state) =>
        toast.success(state === "Processing" ? `Asked job ${id} to stop` : `Cancelled job ${id}`),
      ),
    retry: (id) => perform(`retry job ${id}`, retryJob(id), () => toast.success(`Enqueued job ${id} again`)),
  };
}
