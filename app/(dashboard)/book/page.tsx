import type { Metadata } from "next";
import type { ReactNode } from "react";
import { BookPage } from "@/components/book/book-page";
import { bookParams, bookQueryOf } from "@/components/book/search-params";
import { readAddress, type AddressProps } from "@/components/ui/filters/search-params";
import { loadView } from "@/server/views/index";

export const metadata: Metadata = { title: "Book" };

export default async function Page(props: AddressProps): Promise<ReactNode> {
  return <BookPage initial={await loadView("book", bookQueryOf(await readAddress(bookParams, props)))} />;
}
