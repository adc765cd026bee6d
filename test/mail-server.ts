import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { simpleParser, type ParsedMail } from "mailparser";
import { SMTPServer } from "smtp-server";
import { onTestFinished } from "vitest";

export interface Mail extends ParsedMail {
  recipients: string[];
}

/** An SMTP server that takes one login, and no mail for `nobody@`, until the test ends. */
export async function startMailServer(password = "p@ss word") {
  const mails: Mail[] = [];
  const server = new SMTPServer({
    disabledCommands: ["STARTTLS"],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 1,
    onAuth: (login, _session, done) =>
      login.password === password
        ? done(null, { user: login.username })
        : done(new Error(`${login.password} is not the password`)),
    onRcptTo: ({ address }, _session, done) =>
      done(address.startsWith("nobody@") ? new Error("No such user") : null),
    onData: (stream, { envelope }, done) =>
      void simpleParser(stream).then((mail) => {
        mails.push({ ...mail, recipients: envelope.rcptTo.map(({ address }) => address) });
        done();
      }),
  });
  const listening = server.listen(0, "127.0.0.1");
  await once(listening, "listening");
  onTestFinished(() => server.close());
  const { port } = listening.address() as AddressInfo;
  const urlWith = (given: string) =>
    `smtp://alerts%40example.com:${encodeURIComponent(given)}@127.0.0.1:${port}`;
  return { mails, url: urlWith(password), urlWith };
}
