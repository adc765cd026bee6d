"use client";

import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";

const sections = [
  { href: "/recurring", label: "Recurring" },
  { href: "/timeline", label: "Timeline" },
  { href: "/jobs", label: "Jobs" },
  { href: "/queues", label: "Queues" },
  { href: "/system", label: "System" },
  { href: "/audit", label: "Audit" },
];

export function Navigation(): ReactNode {
  const pathname = usePathname();
  return (
    <nav
      aria-label="Sections"
      className="-mb-px flex overflow-x-auto max-md:order-last max-md:-mx-2 max-md:min-w-full max-md:grow"
    >
      {sections.map(({ href, label }) => (
        <Link
          key={href}
          href={href}
          aria-current={pathname.startsWith(href) ? "page" : undefined}
          className="flex h-10 grow items-center justify-center border-y-2 border-transparent px-1.5 font-medium text-muted -outline-offset-4 hover:text-ink aria-[current]:border-b-ink aria-[current]:text-ink md:h-12 md:px-3"
        >
          {label}
        </Link>
      ))}
    </nav>
  );
}
