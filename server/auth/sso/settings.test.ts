import { expect, test } from "vitest";
import { grantFor, ssoSettingsIn } from "./settings.ts";

const env = {
  TICKBOOK_OIDC_ISSUER: "https://login.example.com",
  TICKBOOK_OIDC_CLIENT_ID: "tickbook",
  TICKBOOK_OIDC_CLIENT_SECRET: "hunter2",
  TICKBOOK_OIDC_ROLES:
    "admins=admin, ops = operator,pay=operator:billing+tax,find=operator:search,cn=all,ou=groups=viewer",
};

test.each([
  [["cn=all,ou=groups"], { role: "viewer", owners: null }],
  [["cn=all,ou=groups", "pay", "find"], { role: "operator", owners: ["billing", "search", "tax"] }],
  [["pay", "ops"], { role: "operator", owners: null }],
  [["pay", "admins"], { role: "admin", owners: null }],
  [["Admins", "other"], undefined],
])("the groups %j give %j", (groups, grant) => {
  expect(grantFor(ssoSettingsIn(env)!, groups)).toEqual(grant);
});

test.each([
  [{ TICKBOOK_OIDC_CLIENT_ID: undefined }, /TICKBOOK_OIDC_CLIENT_ID/],
  [{ TICKBOOK_OIDC_ISSUER: "http://login.example.com" }, /must start with https/],
  [{ TICKBOOK_OIDC_ROLES: "ops=boss,admins=admin" }, /from "ops=boss/],
  [{ TICKBOOK_OIDC_ROLES: "ops=admin:billing" }, /only the role operator/],
  [{ TICKBOOK_OIDC_ROLES: "ops=operator:" }, /needs an owner's name/],
])("%j is refused", (changes, message) => {
  expect(() => ssoSettingsIn({ ...env, ...changes })).toThrow(message);
});

test("without its variables there is none", () => {
  expect(ssoSettingsIn({ TICKBOOK_OIDC_ISSUER: "" })).toBeUndefined();
});
