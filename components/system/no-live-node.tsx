import { Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { Callout } from "@/components/ui/callout";

export function NoLiveNode(): ReactNode {
  return (
    <Callout tone="danger" icon={Unplug} title="No node is running">
      No tick is settled and no job runs until one is started, with{" "}
      <code className="text-xs">tickbook start</code> or <code className="text-xs">tickbook worker</code>.
    </Callout>
  );
}
