import type { Token } from "../auth/tokens.ts";
import type { User } from "../auth/users.ts";
import { together, type View } from "./view.ts";

export const accessView: View<Record<string, never>, { users: User[]; tokens: Token[] }> = {
  role: "admin",
  load: ({ accounts }) => together({ users: accounts().listUsers(), tokens: accounts().listTokens() }),
};
