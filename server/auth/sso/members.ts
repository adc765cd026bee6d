// Keeps the list of users, and the audit log, in step with what the provider says of them.
import { randomUUID } from "node:crypto";
import type { Database, Session } from "../../../db/database.ts";
import {
  deleteSsoSessions,
  findKnownUsers,
  saveIdentity,
  type IdentityKey,
  type KnownUser,
} from "../../../db/queries/access/identities.ts";
import { deleteUser, lockAccounts } from "../../../db/queries/access/users.ts";
import { recordAudit } from "../../../db/queries/system/audit.ts";
import { differences } from "../../../scheduler/differences.ts";
import type { Grant } from "../roles.ts";
import { SsoRefusal } from "./refusals.ts";

const actor = "single sign-on";

async function audit(
  session: Session,
  before: KnownUser | undefined,
  after: KnownUser | undefined,
): Promise<void> {
  const fieldsOf = (user?: KnownUser): Record<string, unknown> => ({
    role: user?.role,
    owners: user?.owners,
    email: before && after && user?.email,
  });
  const isNewLink = before && after && !before.isLinked;
  const changes = differences(fieldsOf(before), {
    ...fieldsOf(after),
    ...(isNewLink && { singleSignOn: "linked" }),
  });
  if (Object.keys(changes).length === 0) return;
  const action = !before ? "create" : after ? "edit" : "delete";
  await recordAudit(session, [
    { actor, action, targetType: "user", target: (after ?? before)!.email, changes },
  ]);
}

/** An account with a password keeps its own email and role, which hold when that password is used. */
async function save(
  session: Session,
  key: IdentityKey,
  before: KnownUser | undefined,
  news: Grant & { email: string },
): Promise<string> {
  const after = before?.hasPassword
    ? before
    : { id: randomUUID(), hasPassword: false, isLinked: false, ...before, ...news };
  await saveIdentity(session, key, after);
  await audit(session, before, after);
  return after.id;
}

/** Gives the user's id. Only an address that the provider has verified leads to an account that exists. */
export function admit(
  database: Database,
  identity: IdentityKey & { email: string; isVerified?: boolean },
  grant: Grant,
): Promise<string> {
  const { email, isVerified } = identity;
  return database.transaction(async (session) => {
    await lockAccounts(session);
    const known = await findKnownUsers(session, identity, email);
    const [own, namesake] = [known.find(({ isLinked }) => isLinked), known.find(({ isLinked }) => !isLinked)];
    if (namesake && !own && !isVerified) {
      throw new SsoRefusal(
        "unverified",
        `There is already a user ${email}, and the provider does not say that it verified that address.`,
      );
    }
    return save(session, identity, own ?? namesake, { ...grant, email: own && namesake ? own.email : email });
  });
}

/** Without a grant, the user is signed out everywhere, and leaves the list unless they have a password. */
export function regrant(database: Database, key: IdentityKey, grant: Grant | undefined): Promise<void> {
  return database.transaction(async (session) => {
    await lockAccounts(session);
    const [user] = await findKnownUsers(session, key, null);
    if (!user) return;
    if (grant) return void (await save(session, key, user, { ...grant, email: user.email }));
    await deleteSsoSessions(session, user.id);
    if (user.hasPassword) return;
    await deleteUser(session, user.email);
    await audit(session, user, undefined);
  });
}
