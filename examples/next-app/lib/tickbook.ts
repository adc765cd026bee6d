import { createTickbook, type Tickbook } from "tickbook";
import config from "../tickbook.config";

// Next.js loads a module once for each bundle, so the instance is kept on globalThis.
const shared = globalThis as { tickbook?: Promise<Tickbook> };

export function getTickbook(): Promise<Tickbook> {
  return (shared.tickbook ??= createTickbook({ ...config, databaseUrl: process.env.DATABASE_URL }));
}

export async function startTickbook(): Promise<void> {
  try {
    const tickbook = await getTickbook();
    await tickbook.start();
    if (process.env.NODE_ENV === "development") {
      // `next dev` runs the hook only once, so edited handlers would keep their old code.
      const { followConfig } = await import("tickbook/dev");
      await followConfig(tickbook, "tickbook.config.ts");
    }
    for (const signal of ["SIGTERM", "SIGINT"]) {
      process.once(signal, () => void tickbook.stop().then(() => process.exit(0)));
    }
  } catch (error) {
    // After a hook that throws, Next.js would stay up and answer 500.
    console.error(error);
    process.exit(1);
  }
}
