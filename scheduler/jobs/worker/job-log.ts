import { format } from "node:util";
import type { LogLevel } from "../../../db/vocabulary.ts";
import type { JobLog } from "../job-type.ts";
import { storableLogText } from "../storable.ts";

const maxLogBytes = 1024 * 1024;
/** What a line is charged at least, so that empty ones cannot make rows without end. */
const leastLineBytes = 32;
const cutNotice = "… [cut: the log of this attempt reached 1 MB, and later lines are dropped]";

export type WriteLine = (line: number, level: LogLevel, message: string) => void;

/** The `log` of one attempt. */
export function createJobLog(write: WriteLine): JobLog {
  let lines = 0;
  let bytesLeft = maxLogBytes - Buffer.byteLength(cutNotice);

  function writerAt(level: LogLevel): JobLog[LogLevel] {
    return (...parts) => {
      if (bytesLeft < 0) return;
      const message = storableLogText(() => format(...parts), bytesLeft);
      bytesLeft -= Math.max(Buffer.byteLength(message), leastLineBytes);
      write(++lines, level, message);
      if (bytesLeft >= 2 * leastLineBytes) return;
      bytesLeft = -1;
      write(++lines, "warn", cutNotice);
    };
  }
  return {
    debug: writerAt("debug"),
    info: writerAt("info"),
    warn: writerAt("warn"),
    error: writerAt("error"),
  };
}
