export async function register(): Promise<void> {
  if (process.env.NEXT_RUNTIME === "nodejs") {
    const { startTickbook } = await import("./lib/tickbook");
    await startTickbook();
  }
}
