import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { useFollowRole } from "@/components/shell/role";
import type { Snapshot, ViewData, ViewName, ViewQuery } from "@/server/views/index";
import { useConnection } from "./connection";
import { fetchView, pollIntervalMs, viewUrl } from "./fetch-view";

export interface LiveView<Name extends ViewName> {
  data: ViewData<Name>;
  /** Identifies the query that `data` answers. */
  key: string;
  /** Whether `data` still answers an earlier query. */
  loading: boolean;
}

/** Starts from what the server rendered, follows `query`, and keeps the last answer through an outage. */
export function useLiveView<Name extends ViewName>(
  initial: Snapshot<Name>,
  query: ViewQuery<Name> = initial.query,
): LiveView<Name> {
  const [shown, setShown] = useState(initial);
  const url = viewUrl(initial.view, query);
  const { data: fetched, isError } = useQuery({
    queryKey: [url],
    queryFn: () => fetchView(initial.view, query),
    refetchInterval: pollIntervalMs,
  });
  if (fetched && fetched !== shown) setShown(fetched);
  useFollowRole(shown.role);

  const { setLostSince } = useConnection();
  const lostSince = isError ? shown.takenAt : null;
  useEffect(() => {
    setLostSince(lostSince);
    return () => setLostSince(null);
  }, [lostSince, setLostSince]);

  return {
    data: shown.data,
    key: viewUrl(shown.view, shown.query),
    loading: !fetched && url !== viewUrl(shown.view, shown.query),
  };
}
