import { KeySquare, Plus } from "lucide-react";
import type { ReactNode } from "react";
import type { LiveView } from "@/components/live/use-live-view";
import { paths } from "@/components/paths";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { useDialogs } from "@/components/ui/dialog-host";
import { EmptyState } from "@/components/ui/empty-state";
import { NameLink } from "@/components/ui/name-link";
import { Panel } from "@/components/ui/panel";
import { Table, type Column } from "@/components/ui/table/table";
import { RelativeTime } from "@/components/ui/time/time";
import type { ViewData } from "@/server/views/index";
import { grantWords } from "./role-choice";
import { CreateTokenDialog, RevokeTokenDialog } from "./token-dialogs";

type Row = ViewData<"access">["tokens"][number] & { id: string };

function RevokeButton({ name }: { name: string }): ReactNode {
  const { open } = useDialogs();
  return (
    <Button small aria-label={`Revoke ${name}`} onClick={() => open(<RevokeTokenDialog name={name} />)}>
      Revoke
    </Button>
  );
}

function timeOrNever(at: string | null): ReactNode {
  return at ? <RelativeTime at={at} /> : <span className="text-muted">Never</span>;
}

function time(name: string, cell: Column<Row>["cell"]): Column<Row> {
  return { name, prefix: name, width: "w-30", stacked: "stacked:order-1 stacked:basis-2/5", cell };
}

const columns: Column<Row>[] = [
  {
    name: "Name",
    stacked: "stacked:grow stacked:basis-[calc(100%-6rem)]",
    cell: ({ name, createdBy }) => (
      <NameLink href={paths.audit({ actor: `token:${name}` })} name={name} detail={`by ${createdBy}`} />
    ),
  },
  time("Last used", ({ lastUsedAt }) => timeOrNever(lastUsedAt)),
  time("Expires", ({ expired, expiresAt }) =>
    expired ? <Badge tone="notice">Expired</Badge> : timeOrNever(expiresAt),
  ),
  {
    name: "Role",
    width: "w-56",
    stacked: "stacked:order-1 stacked:basis-2/5",
    cell: (token) => <p className="wrap-anywhere">{grantWords(token)}</p>,
  },
  time("Created", ({ createdAt }) => <RelativeTime at={createdAt} />),
  { name: "Actions", width: "w-26", alignEnd: true, cell: ({ name }) => <RevokeButton name={name} /> },
];

export function TokensPanel({ view }: { view: LiveView<"access"> }): ReactNode {
  const { open } = useDialogs();
  const hasUsers = view.data.users.length > 0;
  const create = (
    <Button small icon={Plus} className="text-ink" onClick={() => open(<CreateTokenDialog />)}>
      Create token
    </Button>
  );
  return (
    <Panel title="API tokens" aside={hasUsers && create}>
      <Table
        label="API tokens"
        view={view}
        rows={view.data.tokens.map((token) => ({ ...token, id: token.name }))}
        columns={columns}
        empty={
          <EmptyState icon={KeySquare} title="No tokens yet">
            {hasUsers
              ? "A token lets a script, the command line or Prometheus call the API, in a role of its own."
              : "The API asks for none until there is an account."}
          </EmptyState>
        }
      />
    </Panel>
  );
}
