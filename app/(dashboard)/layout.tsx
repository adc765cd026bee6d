import type { ReactNode } from "react";
import { Providers } from "@/components/shell/providers";
import { Shell } from "@/components/shell/shell";
import { authorise } from "@/server/auth/authorise";

export default async function DashboardLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const { role } = await authorise("viewer");
  return (
    <Providers role={role} now={new Date().getTime()}>
      <Shell>{children}</Shell>
    </Providers>
  );
}
