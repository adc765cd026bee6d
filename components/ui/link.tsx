"use client";

import NextLink, { useLinkStatus } from "next/link";
import type { ComponentProps, ReactNode } from "react";
import { createPortal } from "react-dom";

function Progress(): ReactNode {
  const { pending } = useLinkStatus();
  if (!pending) return null;
  return createPortal(
    <div aria-hidden className="fixed inset-x-0 top-0 z-50 h-0.5 origin-left animate-progress bg-accent" />,
    document.body,
  );
}

/** Never prefetches: every page is live, and a table holds hundreds of links. */
export function Link({ children, ...props }: ComponentProps<typeof NextLink>): ReactNode {
  return (
    <NextLink prefetch={false} {...props}>
      {children}
      <Progress />
    </NextLink>
  );
}
