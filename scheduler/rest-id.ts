/** The id of a schedule or queue in URLs: its name's UTF-8 in URL-safe base64. */
export function restIdOf(name: string): string {
  return Buffer.from(name).toString("base64url");
}

/** Null for anything that `restIdOf` would not have made. */
export function nameOfRestId(id: string): string | null {
  const name = Buffer.from(id, "base64url").toString();
  return restIdOf(name) === id && name === name.trim() && /^\P{Cc}+$/u.test(name) ? name : null;
}
