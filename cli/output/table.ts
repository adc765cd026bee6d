import stringWidth from "string-width";
import { oneLine, styled, type Style } from "./text.ts";

export type Cell = string | { text: string; style: Style };

function measured(cell: Cell): { text: string; style?: Style; width: number } {
  const text = oneLine(typeof cell === "string" ? cell : cell.text);
  const width = /^[ -~]*$/.test(text) ? text.length : stringWidth(text);
  return { text, width, style: typeof cell === "string" ? undefined : cell.style };
}

/** Prints aligned columns under their headings. No cell is cut, so names can be copied from it. */
export function printTable<Row>(rows: readonly Row[], columns: Record<string, (row: Row) => Cell>): void {
  const headings = Object.keys(columns).map((text) => measured({ text, style: "bold" }));
  const lines = [
    headings,
    ...rows.map((row) => Object.values(columns).map((cellOf) => measured(cellOf(row)))),
  ];
  const widths = headings.map((_, index) =>
    lines.reduce((widest, line) => Math.max(widest, line[index]!.width), 0),
  );
  for (const line of lines) {
    const cells = line.map(
      ({ text, style, width }, index) => styled(style, text) + " ".repeat(widths[index]! - width),
    );
    console.log(cells.join("  ").trimEnd());
  }
}
