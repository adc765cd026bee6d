import { spawnTickbook, type CommandOptions, type RunningCommand } from "./command.ts";

export interface Product extends RunningCommand {
  /** Such as `http://127.0.0.1:41234`. */
  url: string;
  /** Calls `/api/<path>`, and reads the answer's JSON if it has any. */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- tests assert the shape that they expect
  api: <Body = any>(method: string, path: string, body?: unknown) => Promise<Answer<Body>>;
}

export interface Answer<Body> {
  status: number;
  headers: Headers;
  body: Body;
}

/** Runs `tickbook start` from the production build on a free port, and resolves once it serves. */
export async function startProduct(
  options: CommandOptions & { args?: string[]; command?: "dev" },
): Promise<Product> {
  const command = spawnTickbook(
    [options.command ?? "start", "--port", "0", ...(options.args ?? [])],
    options,
  );
  const url = (await command.printed(/is running at (http:[^"\s]+)["\s]/))[1]!;
  return {
    ...command,
    url,
    async api(method, path, body) {
      const response = await fetch(`${url}/api/${path}`, {
        method,
        headers: { "content-type": "application/json" },
        body: JSON.stringify(body),
      });
      const isJson = response.headers.get("content-type")?.includes("json");
      return {
        status: response.status,
        headers: response.headers,
        body: await (isJson ? response.json() : response.text()),
      };
    },
  };
}
