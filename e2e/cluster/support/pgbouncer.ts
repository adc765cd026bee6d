import { chmod } from "node:fs/promises";
import { execa } from "execa";
import getPort from "get-port";
import { requireProgram, unprivilegedUser } from "../../../test/programs.ts";
import { createProject } from "../../support/project.ts";

export interface Pooler {
  /** The same database, through the pooler. */
  url: string;
  stop: () => Promise<void>;
}

/** PgBouncer in transaction mode, with so few connections that every node has to share them. */
export async function startPgBouncer(databaseUrl: string): Promise<Pooler> {
  const url = new URL(databaseUrl);
  const port = await getPort({ host: "127.0.0.1" });
  const project = createProject({
    "users.txt": `"${url.username}" ""`,
    "pgbouncer.ini": `
[databases]
* = host=${url.hostname} port=${url.port}

[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = trust
auth_file = users.txt
pool_mode = transaction
default_pool_size = 4
server_login_retry = 1
`,
  });
  await chmod(project.folder, 0o755);
  const pooler = execa(requireProgram("pgbouncer"), ["pgbouncer.ini"], {
    ...unprivilegedUser(),
    cwd: project.folder,
    buffer: false,
    reject: false,
  });
  let log = "";
  await new Promise<void>((resolve, reject) => {
    pooler.stderr.on("data", (chunk) => {
      log = (log + chunk).slice(-4000);
      if (log.includes("process up")) resolve();
    });
    void pooler.then(() => reject(new Error(`PgBouncer did not start:\n${log}`)));
  });

  url.port = String(port);
  return {
    url: url.href,
    async stop() {
      pooler.kill("SIGKILL");
      await pooler;
      project.remove();
    },
  };
}
