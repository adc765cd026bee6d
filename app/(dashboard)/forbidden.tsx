export { AdminsOnly as default } from "@/components/access/admins-only";
