import { packageDir, runsFromSource } from "../installation.ts";
import type { Listener, RequestHandler } from "./listener.ts";

/** Loads the dashboard's build, or Next's development server when running from source. */
export async function prepareNext({ server, host, port }: Listener): Promise<RequestHandler> {
  process.env.NEXT_TELEMETRY_DISABLED = "1";
  // Next reads the environment as it loads, so it is imported only now.
  const { default: next } = await import("next");
  const app = next({ dev: runsFromSource, dir: packageDir, hostname: host, port, httpServer: server });
  await app.prepare();
  return app.getRequestHandler();
}
