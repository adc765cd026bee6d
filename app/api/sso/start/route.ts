export { startSignOn as GET } from "@/server/auth/sso/routes";
