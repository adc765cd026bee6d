import { existsSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { inject } from "vitest";
import { cleanEnv } from "./command.ts";
import { checkout, writeFiles } from "./project.ts";

export const installFolder = inject("installFolder");

/** Packs the checkout and installs the tarball as a user would, once a run. Resolves to the command's path. */
export async function installTarball(): Promise<string> {
  const folder = installFolder;
  const bin = join(folder, "node_modules/.bin/tickbook");
  if (existsSync(bin)) return bin;
  const npm = (cwd: string, ...args: string[]) =>
    execa("npm", args, { cwd, env: cleanEnv(), extendEnv: false });
  const packed = await npm(checkout, "pack", "--silent", "--pack-destination", folder);
  writeFiles(folder, { "package.json": '{ "private": true }' });
  await npm(folder, "install", "--prefer-offline", "--no-audit", "--no-fund", `./${packed.stdout.trim()}`);
  return bin;
}
