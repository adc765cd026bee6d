import type { Database } from "../../db/database.ts";
import { listTokens } from "../../db/queries/access/tokens.ts";
import { listUsers } from "../../db/queries/access/users.ts";
import type * as requests from "./requests.ts";
import { createToken, revokeToken, type IssuedToken, type Token } from "./tokens.ts";
import { addUser, removeUser, setPassword, setRole, type User } from "./users.ts";

/** What admins do to users and tokens, from the dashboard and the command line alike. Every change is audited. */
export interface Accounts {
  listUsers(): Promise<User[]>;
  addUser(request: requests.NewUser): Promise<User>;
  setRole(request: requests.RoleChange): Promise<User>;
  setPassword(request: requests.PasswordChange): Promise<User>;
  removeUser(request: requests.Removal): Promise<User>;
  listTokens(): Promise<Token[]>;
  createToken(request: requests.NewToken): Promise<IssuedToken>;
  revokeToken(request: requests.Revocation): Promise<Token>;
}

export function accountsFor(database: Database, actor: string): Accounts {
  return {
    listUsers: () => listUsers(database),
    addUser: (request) => addUser(database, request, actor),
    setRole: (request) => setRole(database, request, actor),
    setPassword: (request) => setPassword(database, request, actor),
    removeUser: (request) => removeUser(database, request, actor),
    listTokens: () => listTokens(database),
    createToken: (request) => createToken(database, request, actor),
    revokeToken: (request) => revokeToken(database, request, actor),
  };
}
