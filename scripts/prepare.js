import { relative } from "node:path";
import { root } from "./lib/run.js";

// npm runs this to pack, to install from git, and after each install in the checkout, which needs no build.
const { npm_command: command, INIT_CWD: startedIn = root } = process.env;
const isOwnInstall = ["install", "ci"].includes(command) && !relative(root, startedIn).startsWith("..");
if (!isOwnInstall) await import("./build.js");
