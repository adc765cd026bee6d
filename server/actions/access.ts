"use server";

import { headers } from "next/headers";
import type * as requests from "../auth/requests.ts";
import { runningNode } from "../running-node.ts";
import { actAs, type Outcome } from "./outcome.ts";

export async function addUser(request: requests.NewUser): Promise<Outcome<{ email: string }>> {
  return actAs("admin", ({ accounts }) => accounts().addUser(request));
}

export async function setUserRole(request: requests.RoleChange): Promise<Outcome<{ email: string }>> {
  return actAs("admin", ({ accounts }) => accounts().setRole(request));
}

export async function setUserPassword(request: requests.PasswordChange): Promise<Outcome<{ email: string }>> {
  return actAs("admin", ({ accounts }) => accounts().setPassword(request));
}

export async function removeUser(email: string): Promise<Outcome<{ email: string }>> {
  return actAs("admin", ({ accounts }) => accounts().removeUser({ email }));
}

export async function createToken(
  request: requests.NewToken,
): Promise<Outcome<{ name: string; token: string }>> {
  return actAs("admin", ({ accounts }) => accounts().createToken(request));
}

export async function revokeToken(name: string): Promise<Outcome<{ name: string }>> {
  return actAs("admin", ({ accounts }) => accounts().revokeToken({ name }));
}

export async function changeOwnPassword(request: requests.OwnPassword): Promise<Outcome<void>> {
  return actAs("viewer", async () => runningNode().guard.changeOwnPassword(await headers(), request));
}
