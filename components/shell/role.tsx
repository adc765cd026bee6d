"use client";

import { createContext, use, type ReactNode } from "react";
import type { Role } from "@/server/auth/roles";

const ranks: Record<Role, number> = { viewer: 0, operator: 1, admin: 2 };

const RoleContext = createContext<Role>("viewer");

export function RoleProvider({ role, children }: { role: Role; children: ReactNode }): ReactNode {
  return <RoleContext value={role}>{children}</RoleContext>;
}

/** Only decides what to show: every action authorises for itself on the server. */
export function useHasRole(required: Role): boolean {
  return ranks[use(RoleContext)] >= ranks[required];
}

export function ForRole({ atLeast, children }: { atLeast: Role; children: ReactNode }): ReactNode {
  return useHasRole(atLeast) ? children : null;
}
