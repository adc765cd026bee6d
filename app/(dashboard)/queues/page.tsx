import type { Metadata } from "next";
import type { ReactNode } from "react";
import { QueuesPage } from "@/components/queues/queues-page";
import { loadView } from "@/server/views/index";

export const metadata: Metadata = { title: "Queues" };

export default async function Page(): Promise<ReactNode> {
  return <QueuesPage initial={await loadView("queues", {})} />;
}
