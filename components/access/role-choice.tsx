import type { ReactNode } from "react";
import { Choice } from "@/components/ui/field";
import { keysOf } from "@/components/ui/words";
import type { Role } from "@/server/auth/roles";

export const roleWords: Record<Role, string> = { viewer: "Viewer", operator: "Operator", admin: "Admin" };

const powers: Record<Role, string> = {
  viewer: "Reads schedules, jobs, logs and the audit log",
  operator: "Also triggers, disables, replays, pauses, cancels and retries",
  admin: "Also creates, edits and deletes, and manages users and tokens",
};

export function RoleChoice({ value, onChange }: { value: Role; onChange: (role: Role) => void }): ReactNode {
  return (
    <fieldset className="flex flex-col gap-1.5">
      <legend className="mb-1.5 font-medium">Role</legend>
      {keysOf(roleWords).map((role) => (
        <Choice key={role} type="radio" name="role" checked={role === value} onChange={() => onChange(role)}>
          <span>
            {roleWords[role]} <span className="block text-xs text-muted">{powers[role]}</span>
          </span>
        </Choice>
      ))}
    </fieldset>
  );
}
