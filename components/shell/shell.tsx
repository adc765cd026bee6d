"use client";

import { DatabaseZap, RefreshCw, WifiOff } from "lucide-react";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { AccountMenu } from "@/components/access/account-menu";
import { useLoss, type Loss } from "@/components/live/connection";
import { paths } from "@/components/paths";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { Relative } from "@/components/ui/time/time";
import { EnvironmentBadge, HaltNotice, useEnvironment, type Environment } from "./environment";
import { Logo } from "./logo";

const sections = [
  { href: paths.schedules(), label: "Recurring" },
  { href: paths.timeline(), label: "Timeline" },
  { href: paths.book(), label: "Book" },
  { href: paths.calendars(), label: "Calendars" },
  { href: paths.jobs(), label: "Jobs" },
  { href: paths.queues(), label: "Queues" },
  { href: paths.system(), label: "System" },
  { href: paths.audit(), label: "Audit" },
];

function Navigation(): ReactNode {
  const pathname = usePathname();
  return (
    <nav
      aria-label="Sections"
      className="-mb-px flex overflow-x-auto max-md:order-last max-md:-mx-2 max-md:min-w-full max-md:grow max-[30rem]:grid max-[30rem]:grid-cols-4"
    >
      {sections.map(({ href, label }) => (
        <Link
          key={href}
          href={href}
          aria-current={pathname.startsWith(href) ? "page" : undefined}
          className="flex h-10 grow items-center justify-center border-y-2 border-transparent px-1.5 font-medium text-muted -outline-offset-4 hover:text-ink aria-[current]:border-b-ink aria-[current]:text-ink max-[30rem]:h-8 md:h-12 lg:px-3"
        >
          {label}
        </Link>
      ))}
    </nav>
  );
}

const obstacles = {
  server: { tone: "danger", icon: WifiOff, children: "Connection lost" },
  database: { tone: "danger", icon: DatabaseZap, children: "No database" },
  upgrade: { tone: "notice", icon: RefreshCw, children: "Upgraded" },
} as const;

function ConnectionStatus({ loss }: { loss: Loss | null }): ReactNode {
  return (
    <div className="ml-auto flex items-center gap-2 text-xs text-muted">
      <span role="status" className="flex items-center gap-1.5">
        {loss === null ? (
          <>
            <span data-tone="success" className="size-1.5 rounded-full bg-tone-solid" />
            Live
          </>
        ) : (
          <Badge {...obstacles[loss.obstacle]} />
        )}
      </span>
      {loss && (
        <span>
          <span className="max-sm:sr-only">Old data, </span>from <Relative at={loss.since} />
        </span>
      )}
    </div>
  );
}

export function Shell({ children, ...initial }: Environment & { children: ReactNode }): ReactNode {
  const loss = useLoss();
  const environment = useEnvironment(initial);
  return (
    <>
      <header className="sticky top-0 z-30 border-b bg-surface">
        <a href="#content" className="floating absolute top-2 left-2 px-3 py-1.5 not-focus:sr-only">
          Skip to content
        </a>
        <div className="mx-auto flex max-w-360 flex-wrap items-center px-4 max-md:pt-1 md:gap-x-4 md:px-6 lg:gap-x-6">
          <div className="flex items-center gap-2">
            <Link href={paths.schedules()} className="rounded-xs">
              <Logo />
            </Link>
            <EnvironmentBadge {...environment} />
          </div>
          <Navigation />
          <ConnectionStatus loss={loss} />
          <AccountMenu />
        </div>
      </header>
      <main
        id="content"
        data-old={loss ? true : undefined}
        // Colour drains from the children, since a filter here would carry fixed bars along with it.
        className="mx-auto flex max-w-360 flex-col gap-4 px-4 pt-5 pb-24 outline-none data-old:*:grayscale md:px-6 md:pt-6"
      >
        <HaltNotice {...environment} />
        {children}
      </main>
    </>
  );
}
