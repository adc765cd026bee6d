import { headers } from "next/headers";
import { forbidden, redirect } from "next/navigation";
import { isTickbookError } from "../../scheduler/errors.ts";
import { authorise, type Access, type Role } from "./authorise.ts";
import { requestPathHeader, signInPath } from "./return-path.ts";

/** `authorise` for a page, whose refusals are other pages. */
export async function authorisePage(required: Role): Promise<Access> {
  try {
    return await authorise(required);
  } catch (error) {
    const code = isTickbookError(error) && error.code;
    if (code === "unauthenticated") redirect(signInPath((await headers()).get(requestPathHeader)));
    if (code === "forbidden") forbidden();
    throw error;
  }
}
