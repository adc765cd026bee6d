import type { Metadata } from "next";
import type { ReactNode } from "react";
import { RecurringPage } from "@/components/recurring/recurring-page";
import { readAddress, type AddressProps } from "@/components/filters/address";
import { recurringParams } from "@/components/recurring/params";
import { loadView } from "@/server/views/index";

export const metadata: Metadata = { title: "Recurring jobs" };

export default async function Page(props: AddressProps): Promise<ReactNode> {
  return <RecurringPage initial={await loadView("recurring", await readAddress(recurringParams, props))} />;
}
