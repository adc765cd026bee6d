import type { ReactNode } from "react";
import { db, messages, tenants } from "../db";
import { submit } from "./actions";

export default async function Home({
  searchParams,
}: {
  searchParams: Promise<{ refusal?: string }>;
}): Promise<ReactNode> {
  const { refusal } = await searchParams;
  const [all, sent] = await Promise.all([
    db.select().from(tenants).orderBy(tenants.id),
    db.select().from(messages).orderBy(messages.id),
  ]);
  return (
    <main>
      <form action={submit}>
        <input name="name" aria-label="Name" placeholder="Name" required />
        <input name="timeZone" aria-label="Time zone" defaultValue="Europe/Paris" />
        <button name="step" value="sign-up">
          Sign up
        </button>
        {refusal && <p role="alert">{refusal}</p>}
      </form>
      {all.map(({ id, name, isPaying }) => (
        <form key={id} action={submit}>
          <h2>{name}</h2>
          <input type="hidden" name="tenantId" value={id} />
          <button name="step" value="subscribe" disabled={isPaying}>
            Subscribe
          </button>
          <button name="step" value="seal">
            Seal the archive
          </button>
          <button name="step" value="leave">
            Leave
          </button>
          <ul>
            {sent.map((message) => message.tenantId === id && <li key={message.id}>{message.text}</li>)}
          </ul>
        </form>
      ))}
    </main>
  );
}
