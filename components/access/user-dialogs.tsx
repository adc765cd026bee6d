import type { ReactNode } from "react";
import { toast } from "sonner";
import { Dialog } from "@/components/ui/dialog";
import { counted } from "@/components/ui/words";
import { addUser, removeUser, setUserRole } from "@/server/actions/access";
import type { Role } from "@/server/auth/roles";
import { NewPasswordField, TextField, useForm } from "./form";
import { RoleChoice } from "./role-choice";

export function AddUserDialog({ isFirst }: { isFirst: boolean }): ReactNode {
  const form = useForm({ email: "", password: "", role: (isFirst ? "admin" : "viewer") as Role });
  return (
    <Dialog
      title={isFirst ? "Add the first admin" : "Add a user"}
      description={
        isFirst
          ? "From then on everyone must sign in, you too, and scripts need a token."
          : "Tickbook sends no mail, so pass the password on yourself. They can change it."
      }
      confirm="Add user"
      onConfirm={() => form.submit(addUser(form.values), ({ email }) => toast.success(`Added ${email}`))}
    >
      <TextField label="Email" type="email" {...form.text("email")} />
      <NewPasswordField label="Password" {...form.text("password")} />
      {!isFirst && <RoleChoice value={form.values.role} onChange={(role) => form.set({ role })} />}
      {form.notice}
    </Dialog>
  );
}

export function RoleDialog({ email, role }: { email: string; role: Role }): ReactNode {
  const form = useForm({ email, role });
  return (
    <Dialog
      title={`Change the role of ${email}`}
      description="It holds at once, wherever they are signed in."
      confirm="Change role"
      onConfirm={() =>
        form.submit(setUserRole(form.values), () => toast.success(`Changed the role of ${email}`))
      }
    >
      <RoleChoice value={form.values.role} onChange={(chosen) => form.set({ role: chosen })} />
      {form.notice}
    </Dialog>
  );
}

export function RemoveUserDialog({ email, tokenCount }: { email: string; tokenCount: number }): ReactNode {
  const form = useForm({});
  const tokens =
    tokenCount > 0 ? ` This does not revoke the ${counted(tokenCount, "token")} that they created.` : "";
  return (
    <Dialog
      danger
      title={`Remove ${email}?`}
      description={`They are signed out at once. What they did stays in the audit log.${tokens}`}
      confirm="Remove"
      onConfirm={() => form.submit(removeUser(email), () => toast.success(`Removed ${email}`))}
    >
      {form.notice}
    </Dialog>
  );
}
