"use server";

import { redirect } from "next/navigation";
import { isTickbookError } from "tickbook";
import { leave, requestSeal, signUp, subscribe } from "../lib/tenants";

export async function submit(form: FormData): Promise<void> {
  const [step, tenantId] = [form.get("step"), Number(form.get("tenantId"))];
  try {
    if (step === "sign-up") await signUp(String(form.get("name")), String(form.get("timeZone")));
    if (step === "subscribe") await subscribe(tenantId);
    if (step === "seal") await requestSeal(tenantId);
    if (step === "leave") await leave(tenantId);
  } catch (error) {
    if (!isTickbookError(error)) throw error;
    redirect(`/?${new URLSearchParams({ refusal: error.message })}`);
  }
  redirect("/");
}
