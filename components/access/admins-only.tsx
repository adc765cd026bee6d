import { LockKeyhole } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";

export function AdminsOnly(): ReactNode {
  return (
    <EmptyState
      wholePage
      icon={LockKeyhole}
      title="This page is for admins"
      action={<ButtonLink href="/recurring">Recurring jobs</ButtonLink>}
    >
      Only an admin creates, edits and deletes, and manages users and tokens. Ask one to change your role.
    </EmptyState>
  );
}
