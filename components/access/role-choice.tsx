import type { ReactNode } from "react";
import { Choice, TextField } from "@/components/ui/field";
import { keysOf } from "@/components/ui/words";
import type { Grant, Role } from "@/server/auth/roles";
import type { Form } from "./form";

export const roleWords: Record<Role, string> = { viewer: "Viewer", operator: "Operator", admin: "Admin" };

export function grantWords({ role, owners }: Grant): string {
  return owners ? `${roleWords[role]} for ${owners.join(", ")}` : roleWords[role];
}

/** A grant as a form has it. */
export type GrantFields = { role: Role; owners: string };

export function grantOf({ role, owners }: GrantFields): Grant {
  const names = owners.split(",").flatMap((name) => name.trim() || []);
  return { role, owners: role === "operator" && names.length > 0 ? names : null };
}

const powers: Record<Role, string> = {
  viewer: "Reads schedules, jobs, logs and the audit log",
  operator: "Also triggers, disables, replays, pauses, cancels and retries",
  admin: "Also creates, edits and deletes, and manages users and tokens",
};

export function RoleChoice({
  form,
}: {
  form: Pick<Form<GrantFields>, "values" | "set" | "text">;
}): ReactNode {
  const chosen = form.values.role;
  return (
    <>
      <fieldset className="flex flex-col gap-1.5">
        <legend className="mb-1.5 font-medium">Role</legend>
        {keysOf(roleWords).map((role) => (
          <Choice
            key={role}
            type="radio"
            name="role"
            checked={role === chosen}
            onChange={() => form.set({ role })}
          >
            <span>
              {roleWords[role]} <span className="block text-xs text-muted">{powers[role]}</span>
            </span>
          </Choice>
        ))}
      </fieldset>
      {chosen === "operator" && (
        <TextField
          label="Only for these owners"
          help="Optional, with commas between them. Everything can still be read, and no queue can be paused."
          required={false}
          {...form.text("owners")}
        />
      )}
    </>
  );
}
