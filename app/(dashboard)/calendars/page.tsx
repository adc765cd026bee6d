import type { Metadata } from "next";
import type { ReactNode } from "react";
import { CalendarsPage } from "@/components/calendars/calendars-page";
import { calendarsParams } from "@/components/calendars/search-params";
import { readAddress, type AddressProps } from "@/components/ui/filters/search-params";
import { loadView } from "@/server/views/index";

export const metadata: Metadata = { title: "Calendars" };

export default async function Page(props: AddressProps): Promise<ReactNode> {
  return <CalendarsPage initial={await loadView("calendars", await readAddress(calendarsParams, props))} />;
}
