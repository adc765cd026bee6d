import { expect, test, vi } from "vitest";
import { printTable } from "./table.ts";
import { harmless, printJson } from "./text.ts";

function printedBy(write: () => void) {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  write();
  const lines = log.mock.calls.map(([line]) => line as string);
  log.mockRestore();
  return lines;
}

test("control characters are shown, not obeyed", () => {
  expect(harmless("a\x1b[2J\x9b\rb\u202e\tc\r\nd")).toBe("a\\u001b[2J\\u009b\\u000db\\u202e\tc\nd");
});

test("JSON is harmless too, and still parses to the same value", () => {
  const value = { note: "\x1b\x7f\x9b\u202e\r\n" };
  const [text] = printedBy(() => printJson(value));
  expect(text).toMatch(/^[ -~\n]+$/);
  expect(JSON.parse(text!)).toEqual(value);
});

test("a table aligns wide scripts, and keeps a row on one line", () => {
  const lines = printedBy(() => printTable(["日次", "a\nb"], { Name: (name) => name, Next: () => "x" }));
  expect(lines).toEqual(["Name  Next", "日次  x", "a b   x"]);
});
