"use client";

import { Unplug } from "lucide-react";
import { useEffect, type ReactNode } from "react";
import { useConnection } from "@/components/live/connection";
import { currentTime } from "@/components/time/clock";
import { Button } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";

export function Failure({ retry }: { retry: () => void }): ReactNode {
  const { setLostSince } = useConnection();
  useEffect(() => {
    setLostSince(currentTime());
    return () => setLostSince(null);
  }, [setLostSince]);
  return (
    <EmptyState
      wholePage
      icon={Unplug}
      title="This page could not be loaded"
      action={<Button onClick={retry}>Try again</Button>}
    >
      The database may be out of reach. The server’s log has the cause.
    </EmptyState>
  );
}
