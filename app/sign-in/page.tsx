import type { Metadata } from "next";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { SignInPage } from "@/components/access/sign-in-page";
import { authorise } from "@/server/auth/authorise";
import { returnPath } from "@/server/auth/return-path";
import { isSsoRefusalCode, ssoRefusals } from "@/server/auth/sso/refusals";
import { inTime, runningNode } from "@/server/running-node";

export const metadata: Metadata = { title: "Sign in" };

export default async function Page(props: {
  searchParams: Promise<{ next?: unknown; refused?: unknown }>;
}): Promise<ReactNode> {
  const { next: asked, refused } = await props.searchParams;
  const next = returnPath(asked);
  // Also where the database is away: signing in then says so.
  const access = await inTime(() => authorise("viewer")).catch(() => null);
  if (access) redirect(next);
  const { guard, basePath } = runningNode();
  const sso = {
    url: `${basePath}/api/sso/start?${new URLSearchParams({ next })}`,
    refusal: isSsoRefusalCode(refused) ? ssoRefusals[refused] : undefined,
  };
  return <SignInPage next={next} sso={guard.offersSso ? sso : undefined} />;
}
