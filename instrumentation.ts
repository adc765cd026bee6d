/** Next.js calls this once as its server starts, and never in the build. */
export async function register(): Promise<void> {
  if (process.env.NEXT_RUNTIME === "nodejs") {
    const { startRunningNode } = await import("./server/running-node.ts");
    await startRunningNode();
  }
}
