"use client";

import { createContext, use, useEffect, useEffectEvent, useState, type ReactNode } from "react";
import { toast } from "sonner";
import { remember } from "@/components/live/tab-storage";
import type { Caller } from "@/server/auth/guard";
import type { Role } from "@/server/auth/roles";

const ranks: Record<Role, number> = { viewer: 0, operator: 1, admin: 2 };

const CallerContext = createContext<Caller | null>(null);
const SetCallerContext = createContext<(caller: Caller) => void>(() => {});

export function CallerProvider({ initial, children }: { initial: Caller; children: ReactNode }): ReactNode {
  const [caller, setCaller] = useState(initial);
  useEffect(() => remember({ wasSignedIn: caller.kind === "user" }), [caller.kind]);
  return (
    <SetCallerContext value={setCaller}>
      <CallerContext value={caller}>{children}</CallerContext>
    </SetCallerContext>
  );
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

/** An operator may be limited to owners. Null stands for what has none, such as a queue. */
export function useMayActFor(owner: string | null): boolean {
  const { owners } = useCaller();
  return useHasRole("operator") && (!owners || (owner !== null && owners.includes(owner)));
}

export function ForOwner({ owner, children }: { owner: string | null; children: ReactNode }): ReactNode {
  return useMayActFor(owner) ? children : null;
}

/** An admin can change the caller's role, and another tab can sign in as someone else. */
export function useFollowCaller(newest: Caller | undefined): void {
  const setCaller = use(SetCallerContext);
  const known = useCaller();
  const follow = useEffectEvent((next: Caller) => {
    if (next.actor !== known.actor) toast(`This browser is now signed in as ${next.actor}`);
    if (JSON.stringify(next) !== JSON.stringify(known)) setCaller(next);
  });
  useEffect(() => newest && follow(newest), [newest]);
}
