import { join } from "node:path";
import { execa } from "execa";
import { cleanEnv } from "./command.ts";
import { checkout, writeFiles } from "./project.ts";

/** Packs the checkout and installs the tarball in `folder`, as a user would. Resolves to the command's path. */
export async function installTarball(folder: string): Promise<string> {
  const npm = (cwd: string, ...args: string[]) =>
    execa("npm", args, { cwd, env: cleanEnv(), extendEnv: false });
  const packed = await npm(checkout, "pack", "--silent", "--pack-destination", folder);
  writeFiles(folder, { "package.json": '{ "private": true }' });
  await npm(folder, "install", "--prefer-offline", "--no-audit", "--no-fund", `./${packed.stdout.trim()}`);
  return join(folder, "node_modules/.bin/tickbook");
}
