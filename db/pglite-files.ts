import { fsyncSync } from "node:fs";
import { NodeFS } from "@electric-sql/pglite/nodefs";
import { sync } from "./disk.ts";

/** The little of Emscripten's file system that is needed here. */
interface HostFiles {
  realPath(node: unknown): string;
  /** Turns Node's errors into those that PostgreSQL understands. */
  tryFSOperation(operation: () => void): void;
  stream_ops: { fsync?(stream: { node: unknown; nfd?: number }): number };
}

function passOnSyncs(module: unknown): void {
  const files = (module as { NODEFS: HostFiles }).NODEFS;
  files.stream_ops.fsync = ({ node, nfd }) => {
    files.tryFSOperation(() => (nfd === undefined ? sync(files.realPath(node), true) : fsyncSync(nfd)));
    return 0;
  };
}

/** PGlite's own ignores `fsync`. With it, PostgreSQL's log and checkpoints withstand a power cut as a server's do. */
export class SyncedFiles extends NodeFS {
  override async init(...given: Parameters<NodeFS["init"]>): ReturnType<NodeFS["init"]> {
    const { emscriptenOpts } = await super.init(...given);
    return { emscriptenOpts: { ...emscriptenOpts, preRun: [...(emscriptenOpts.preRun ?? []), passOnSyncs] } };
  }
}
