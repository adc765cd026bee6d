import { CircleUserRound, KeyRound, LogOut, Users } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { forgetAll } from "@/components/live/tab-storage";
import { paths } from "@/components/paths";
import { useDialogs } from "@/components/ui/dialog-host";
import { Menu, MenuItem } from "@/components/ui/menu";
import { ForRole, useCaller } from "./caller";
import { OwnPasswordDialog } from "./password-dialogs";
import { grantWords } from "./role-choice";
import { signOut } from "./sign-in-requests";
import { withBasePath } from "@/components/base-path";

async function leave(): Promise<void> {
  const refused = await signOut();
  if (refused) return void toast.error("Could not sign out", { description: refused });
  forgetAll();
  // A whole load, so that no page stays in the browser's memory.
  location.replace(withBasePath(paths.signIn()));
}

export function AccountMenu(): ReactNode {
  const { kind, actor, bySso, ...grant } = useCaller();
  const { open } = useDialogs();
  return (
    <Menu
      label={kind === "local" ? "Account" : `Account: ${actor}`}
      icon={CircleUserRound}
      variant="ghost"
      className="-mr-2 ml-1.5 px-2! md:-ml-4"
      text={kind !== "local" && <span className="max-w-56 truncate text-xs max-xl:hidden">{actor}</span>}
    >
      <DropdownMenu.Label className="max-w-72 px-2 py-1.5 wrap-anywhere">
        <p className="font-medium">{kind === "local" ? "No accounts" : actor}</p>
        <p className="text-xs text-muted">
          {kind === "local" ? "Open to this machine alone" : grantWords(grant)}
        </p>
      </DropdownMenu.Label>
      <DropdownMenu.Separator className="-mx-1 my-1 border-t" />
      <ForRole atLeast="admin">
        <MenuItem icon={Users} href={paths.access()}>
          Users and tokens
        </MenuItem>
      </ForRole>
      {kind === "user" && (
        <>
          {!bySso && (
            <MenuItem icon={KeyRound} onSelect={() => open(<OwnPasswordDialog email={actor} />)}>
              Change password…
            </MenuItem>
          )}
          <MenuItem icon={LogOut} onSelect={leave}>
            Sign out
          </MenuItem>
        </>
      )}
    </Menu>
  );
}
