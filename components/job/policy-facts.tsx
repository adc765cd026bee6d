import type { ReactNode } from "react";
import { Fact } from "@/components/ui/facts";
import { capitalised, labelOf } from "@/components/ui/words";
import type { JobTypeSummary } from "@/scheduler/jobs/shapes";

export function PolicyFacts({ policies }: Pick<JobTypeSummary, "policies">): ReactNode {
  return policies.map(({ policy, summary }) => (
    <Fact key={policy} label={labelOf(policy)}>
      {capitalised(summary)}
    </Fact>
  ));
}
