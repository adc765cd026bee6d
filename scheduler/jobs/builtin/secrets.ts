// A command's output and a server's answer can repeat what they were given, and both reach the dashboard.
import { unescape as percentDecoded } from "node:querystring";

const secretName = /secret|token|key|pass|pwd|auth|credential|signature|cookie|webhook|dsn/i;
const plainHeader = /^(accept|accept-.*|content-.*|user-agent|host|cache-control|origin)$/i;

/** Hiding anything shorter would garble ordinary text. */
const shortestSecret = 4;
/** From this length, a part of a URL is taken for a token whatever it is called. */
const shortestUnnamedSecret = 16;

export type Redact = (text: string) => string;

export function redactor(secrets: readonly string[]): Redact {
  const lines = secrets.flatMap((secret) => secret.split("\n")).map((line) => line.trim());
  const longestFirst = [...new Set(lines)]
    .filter((line) => line.length >= shortestSecret && !/^(true|false|null|none)$/i.test(line))
    .sort((a, b) => b.length - a.length);
  return (text) => longestFirst.reduce((hidden, secret) => hidden.replaceAll(secret, "[hidden]"), text);
}

export function secretsInUrl(url: URL): string[] {
  const segments = url.pathname.split("/").filter((part) => part.length >= shortestUnnamedSecret);
  const values = url.search.split("&").flatMap((pair) => {
    const [, name = "", value = ""] = /^([^=]*)=(.*)$/.exec(pair) ?? [];
    return secretName.test(name) || value.length >= shortestUnnamedSecret ? [value] : [];
  });
  const login = `${url.username}:${url.password}`;
  const basicAuth = login === ":" ? "" : Buffer.from(percentDecoded(login)).toString("base64");
  const encoded = [url.password || url.username, ...segments, ...values];
  return [basicAuth, ...encoded, ...encoded.map((part) => percentDecoded(part))];
}

export function secretsInHeaders(headers: Record<string, string>): string[] {
  return Object.entries(headers)
    .filter(([name]) => !plainHeader.test(name))
    .flatMap(([, value]) => [value, value.replace(/^\w+ /, "")]);
}

/** Finds `TOKEN=x`, `--password x`, `X-Api-Key: x`, `Bearer x` and the secret parts of URLs. */
function secretsInText(text: string): string[] {
  const words = text.split(/[\s"'=:;&]+/);
  const followsSecretName = (index: number): boolean => {
    const before = words[index - 1] ?? "";
    const isLabel = before.startsWith("-") || text.includes(`${before}=`) || text.includes(`${before}:`);
    return /^(bearer|basic)$/i.test(before) || (secretName.test(before) && isLabel);
  };
  const urls = (text.match(/\b[a-z][a-z\d+]{1,20}:\/\/[^\s"']+/gi) ?? []).filter((url) => URL.canParse(url));
  return [
    ...words.filter((word, index) => !word.startsWith("$") && followsSecretName(index)),
    ...urls.flatMap((url) => secretsInUrl(new URL(url))),
  ];
}

/** The whole line counts too, as some shells repeat it when they complain of its syntax. */
export function secretsInCommand(command: string): string[] {
  const isLineWithArguments = /^\S+ .+$/.test(command.trim());
  return [...secretsInText(command), ...(isLineWithArguments ? [command] : [])];
}

export function secretsInEnvironment(env: Record<string, string>): string[] {
  return Object.entries(env).flatMap(([name, value]) =>
    secretName.test(name) ? [value] : secretsInText(value),
  );
}
