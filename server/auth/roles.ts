import { roles, type Role } from "../../db/vocabulary.ts";
import { TickbookError } from "../../scheduler/errors.ts";

export { roles, type Role };

/** What a user or a token has been given. */
export interface Grant {
  role: Role;
  /** The owners to whose schedules an operator is limited. Null for no limit. */
  owners: string[] | null;
}

export function assertRole(held: Role, required: Role): void {
  if (roles.indexOf(held) >= roles.indexOf(required)) return;
  throw new TickbookError("forbidden", `This needs the role ${required}, and yours is ${held}.`);
}
