import { isUtf8 } from "node:buffer";
import { fieldError, TickbookError } from "../../scheduler/errors.ts";
import { parseJson } from "../json.ts";

const maxBodyBytes = 2 * 1024 * 1024;

function tooLarge(): TickbookError {
  return new TickbookError("too_large", "The request body must be at most 2 MB.");
}

async function readBytes(request: Request): Promise<Buffer> {
  if (Number(request.headers.get("content-length")) > maxBodyBytes) throw tooLarge();
  const chunks: Uint8Array[] = [];
  let size = 0;
  // Cancelling the stream would close the socket before the refusal is sent.
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > maxBodyBytes) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The start of a body of any length. The rest is read and dropped, so that its sender gets an answer. */
export async function readStart(request: Request, maxBytes: number): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    if (size < maxBytes) chunks.push(chunk);
    size += chunk.length;
  }
  return new TextDecoder().decode(Buffer.concat(chunks).subarray(0, maxBytes), { stream: size > maxBytes });
}

/** The body's JSON, whatever its content type says. No body reads as `{}`. */
export async function readJson(request: Request): Promise<unknown> {
  const bytes = await readBytes(request);
  if (!isUtf8(bytes)) {
    throw new TickbookError("invalid_input", "The request body is not valid JSON: it is not UTF-8.");
  }
  return parseJson(bytes.toString().trim() || "{}", "The request body");
}

/** An empty parameter, as a form sends for a blank field, counts as left out. */
export function readQuery(request: Request): Record<string, string> {
  const query = new Map<string, string>();
  for (const [field, value] of new URL(request.url).searchParams) {
    if (value === "") continue;
    if (query.has(field)) {
      throw fieldError({ field, code: "invalid_input", message: `${field} must be given only once.` });
    }
    query.set(field, value);
  }
  return Object.fromEntries(query);
}
