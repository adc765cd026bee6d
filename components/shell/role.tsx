"use client";

import { useRouter } from "next/navigation";
import { createContext, use, useEffect, type ReactNode } from "react";
import type { Caller } from "@/server/auth/guard";
import type { Role } from "@/server/auth/roles";

const ranks: Record<Role, number> = { viewer: 0, operator: 1, admin: 2 };

const CallerContext = createContext<Caller | null>(null);

export function CallerProvider({ caller, children }: { caller: Caller; children: ReactNode }): ReactNode {
  return <CallerContext value={caller}>{children}</CallerContext>;
}

export function useCaller(): Caller {
  return use(CallerContext)!;
}

/** Only decides what to show: every action authorises for itself on the server. */
export function useHasRole(required: Role): boolean {
  return ranks[useCaller().role] >= ranks[required];
}

export function ForRole({ atLeast, children }: { atLeast: Role; children: ReactNode }): ReactNode {
  return useHasRole(atLeast) ? children : null;
}

/** The layout, which names the caller, outlives navigation. This renders it again once their role has changed. */
export function useFollowRole(newest: Role): void {
  const router = useRouter();
  const isStale = useCaller().role !== newest;
  useEffect(() => {
    if (isStale) router.refresh();
  }, [isStale, router]);
}
