export { finishSignOn as GET } from "@/server/auth/sso/routes";
