import { redirect } from "next/navigation";
import { authorisePage } from "@/server/auth/page-access";

export default async function HomePage(): Promise<never> {
  await authorisePage("viewer");
  redirect("/recurring");
}
