import type { Metadata } from "next";
import type { ReactNode } from "react";
import { AccessPage } from "@/components/access/access-page";
import { loadView } from "@/server/views/index";

export const metadata: Metadata = { title: "Users and tokens" };

export default async function Page(): Promise<ReactNode> {
  return <AccessPage initial={await loadView("access", {})} />;
}
