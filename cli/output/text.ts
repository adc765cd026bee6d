import { styleText } from "node:util";

export type Style = Parameters<typeof styleText>[0];

/** Control characters, which drive a terminal, and the marks that reorder text. */
const unsafe = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Users' text made harmless for a terminal. Lines and tabs stay. */
export function harmless(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(unsafe, (found) => ("\n\t".includes(found) ? found : escaped(found)));
}

export function oneLine(text: string): string {
  return harmless(text).replace(/[\n\t]+/g, " ");
}

export function styled(style: Style | undefined, text: string): string {
  return style && process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}

export function print(text: string): void {
  console.log(harmless(text));
}

/** For remarks, so that standard output holds the result alone. */
export function remark(text: string): void {
  console.error(harmless(text));
}

/** The escapes that make it harmless are JSON's own, so it parses to the same value. */
export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** Such as `2026-03-08 07:00:00`, in UTC. */
export function utc(instant: Date | string): string {
  return new Date(instant).toISOString().slice(0, 19).replace("T", " ");
}
