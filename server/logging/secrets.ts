const mask = "[redacted]";
const secretName = /pass|_pwd|secret|token|credential|key$|dsn$|webhook|slack_url|heartbeat_url/i;
const urlPassword = /(:\/\/[^\s:/@"]*:)[^\s/"]+@/g;
const queryPassword = /([?&](?:password|token)=)[^\s&"\\]+/gi;

// Masking shorter values, such as "true" or "30", would garble ordinary lines.
const shortestSecret = 8;

/** Makes a function that masks passwords in URLs, and the values of variables that are named like secrets. */
export function secretMasker(env: Record<string, string | undefined>): (text: string) => string {
  const secrets = Object.entries(env)
    .flatMap(([name, value = ""]) => (secretName.test(name) && value.length >= shortestSecret ? value : []))
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)])
    .sort((a, b) => b.length - a.length);
  return (text) =>
    secrets
      .reduce((masked, secret) => masked.replaceAll(secret, mask), text)
      .replace(urlPassword, `$1${mask}@`)
      .replace(queryPassword, `$1${mask}`);
}
