"use client";

import { createContext, use, useMemo, useState, type ReactNode } from "react";

interface Connection {
  /** While the server does not answer, the time of the data on the page. */
  lostSince: number | null;
  setLostSince(time: number | null): void;
}

const ConnectionContext = createContext<Connection | null>(null);

export function ConnectionProvider({ children }: { children: ReactNode }): ReactNode {
  const [lostSince, setLostSince] = useState<number | null>(null);
  const connection = useMemo(() => ({ lostSince, setLostSince }), [lostSince]);
  return <ConnectionContext value={connection}>{children}</ConnectionContext>;
}

export function useConnection(): Connection {
  return use(ConnectionContext)!;
}
