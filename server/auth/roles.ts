import { roles, type Role } from "../../db/vocabulary.ts";
import { TickbookError } from "../../scheduler/errors.ts";

export { roles, type Role };

export function assertRole(held: Role, required: Role): void {
  if (roles.indexOf(held) >= roles.indexOf(required)) return;
  throw new TickbookError("forbidden", `This needs the role ${required}, and yours is ${held}.`);
}
