import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { fetchView } from "@/components/live/fetch-view";
import { Badge } from "@/components/ui/badge";
import { Callout } from "@/components/ui/callout";
import type { ViewData } from "@/server/views/index";

export type Environment = ViewData<"environment">;

/** It changes so rarely that only a halted node is asked often. A failed request is for the page's own data to show. */
export function useEnvironment(initial: Environment): Environment {
  return useQuery({
    queryKey: ["environment"],
    queryFn: async () => (await fetchView("environment", {})).data,
    initialData: initial,
    staleTime: Infinity,
    refetchInterval: ({ state }) => (state.data?.halt ? 1500 : 15_000),
  }).data;
}

export function EnvironmentBadge({ name }: Environment): ReactNode {
  if (name === null) return null;
  return (
    <Badge tone="neutral">
      <span className="sr-only">Environment: </span>
      <span className="max-w-20 truncate" title={name}>
        {name}
      </span>
    </Badge>
  );
}

export function HaltNotice({ halt }: Environment): ReactNode {
  if (halt === null) return null;
  return (
    <Callout tone="danger" title="This node is not working">
      {halt}
    </Callout>
  );
}
