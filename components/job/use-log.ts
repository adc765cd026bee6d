import { useQuery, useQueryClient } from "@tanstack/react-query";
import { fetchView } from "@/components/live/fetch-view";
import type { ViewData } from "@/server/views/index";

export type LogLines = ViewData<"log">;

interface Log {
  lines: LogLines;
  /** The attempt is over, and a request made since then found nothing new. */
  complete: boolean;
}

/** An attempt's log, growing as it is written. Each request asks only for the lines that are new. */
export function useLog(
  id: string,
  attempt: number,
  running: boolean,
  initial: LogLines,
): LogLines | undefined {
  const queryClient = useQueryClient();
  const queryKey = ["log", id, attempt];
  const { data } = useQuery({
    queryKey,
    async queryFn(): Promise<Log> {
      const known = queryClient.getQueryData<Log>(queryKey)?.lines ?? [];
      const { data: added } = await fetchView("log", { id, attempt, after: known.at(-1)?.line });
      if (added.length === 0) return { lines: known, complete: !running };
      return { lines: [...known, ...added], complete: false };
    },
    initialData: initial[0]?.attempt === attempt ? { lines: initial, complete: false } : undefined,
    refetchInterval: (query) => !query.state.data?.complete && 1000,
    structuralSharing: false,
  });
  return data?.lines;
}
