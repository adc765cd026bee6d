"use client";

import { Unplug } from "lucide-react";
import { useEffect, type ReactNode } from "react";
import { useConnection } from "@/components/live/connection";
import { currentTime } from "@/components/time/clock";
import { Button } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { Bare } from "./bare";

interface FailureProps {
  retry: () => void;
}

function Failure({ retry }: FailureProps): ReactNode {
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

export function PageFailure(props: FailureProps): ReactNode {
  const { setLostSince } = useConnection();
  useEffect(() => {
    setLostSince(currentTime());
    return () => setLostSince(null);
  }, [setLostSince]);
  return <Failure {...props} />;
}

/** Without the database the shell cannot be shown either, since it depends on who is asking. */
export function ShellFailure(props: FailureProps): ReactNode {
  return (
    <Bare>
      <Failure {...props} />
    </Bare>
  );
}
