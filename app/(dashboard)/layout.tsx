import type { ReactNode } from "react";
import { Providers } from "@/components/shell/providers";
import { Shell } from "@/components/shell/shell";
import { callerOf } from "@/server/auth/authorise";
import { authorisePage } from "@/server/auth/page-access";

export default async function DashboardLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const access = await authorisePage("viewer");
  // The page itself tells of an outage.
  const environment = await access.tickbook.system.environment().catch(() => ({ name: null, halt: null }));
  return (
    <Providers caller={callerOf(access)} now={new Date().getTime()}>
      <Shell {...environment}>{children}</Shell>
    </Providers>
  );
}
