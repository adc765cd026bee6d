import { KeyRound, LockKeyholeOpen, Plus, ShieldCheck, UserRoundMinus } from "lucide-react";
import type { ReactNode } from "react";
import type { LiveView } from "@/components/live/use-live-view";
import { paths } from "@/components/paths";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { useDialogs } from "@/components/ui/dialog-host";
import { EmptyState } from "@/components/ui/empty-state";
import { Menu, MenuItem } from "@/components/ui/menu";
import { NameLink } from "@/components/ui/name-link";
import { Panel } from "@/components/ui/panel";
import { Table, type Column } from "@/components/ui/table/table";
import { RelativeTime } from "@/components/ui/time/time";
import type { ViewData } from "@/server/views/index";
import { useCaller } from "./caller";
import { OwnPasswordDialog, SetPasswordDialog } from "./password-dialogs";
import { grantWords } from "./role-choice";
import { AddUserDialog, RemoveUserDialog, RoleDialog } from "./user-dialogs";

type Row = ViewData<"access">["users"][number] & { id: string; isCaller: boolean; tokenCount: number };

function UserMenu({
  user: { email, role, owners, hasPassword, isCaller, tokenCount },
}: {
  user: Row;
}): ReactNode {
  const { open } = useDialogs();
  const PasswordDialog = isCaller ? OwnPasswordDialog : SetPasswordDialog;
  return (
    <Menu small variant="ghost" label={`Actions for ${email}`}>
      {hasPassword && (
        <>
          <MenuItem
            icon={ShieldCheck}
            onSelect={() => open(<RoleDialog email={email} role={role} owners={owners} />)}
          >
            Change role…
          </MenuItem>
          <MenuItem icon={KeyRound} onSelect={() => open(<PasswordDialog email={email} />)}>
            {isCaller ? "Change password…" : "Set password…"}
          </MenuItem>
        </>
      )}
      <MenuItem
        danger
        icon={UserRoundMinus}
        onSelect={() =>
          open(<RemoveUserDialog email={email} tokenCount={tokenCount} hasPassword={hasPassword} />)
        }
      >
        Remove…
      </MenuItem>
    </Menu>
  );
}

const columns: Column<Row>[] = [
  {
    name: "Email",
    stacked: "stacked:grow stacked:basis-[calc(100%-3rem)]",
    cell: ({ email, isCaller, hasPassword }) => (
      <div className="flex items-center gap-2">
        <NameLink href={paths.audit({ actor: email })} name={email} />
        {isCaller && <Badge tone="neutral">You</Badge>}
        {!hasPassword && <Badge tone="neutral">Single sign-on</Badge>}
      </div>
    ),
  },
  {
    name: "Role",
    width: "w-56",
    stacked: "stacked:order-1",
    cell: (user) => <p className="wrap-anywhere">{grantWords(user)}</p>,
  },
  {
    name: "Added",
    prefix: "Added",
    width: "w-30",
    stacked: "stacked:order-1",
    cell: ({ createdAt }) => <RelativeTime at={createdAt} />,
  },
  { name: "Actions", width: "w-26", alignEnd: true, cell: (user) => <UserMenu user={user} /> },
];

export function UsersPanel({ view }: { view: LiveView<"access"> }): ReactNode {
  const { open } = useDialogs();
  const { actor } = useCaller();
  const { users, tokens } = view.data;
  const rows = users.map((user) => ({
    ...user,
    id: user.email,
    isCaller: user.email === actor,
    tokenCount: tokens.filter(({ createdBy }) => createdBy === user.email).length,
  }));
  const isFirst = users.length === 0;
  const add = (): void => open(<AddUserDialog isFirst={isFirst} />);

  return (
    <Panel
      title="Users"
      aside={
        !isFirst && (
          <Button small icon={Plus} className="text-ink" onClick={add}>
            Add user
          </Button>
        )
      }
    >
      <Table
        label="Users"
        view={view}
        rows={rows}
        columns={columns}
        empty={
          <EmptyState
            icon={LockKeyholeOpen}
            title="No accounts yet"
            action={
              <Button variant="primary" icon={Plus} onClick={add}>
                Add the first admin
              </Button>
            }
          >
            Tickbook is open to whoever can reach it from this machine, and serves no other. With an account
            it asks for sign-in, and can serve a network.
          </EmptyState>
        }
      />
    </Panel>
  );
}
