import columnsOf from "string-width";
import wrap from "wrap-ansi";
import { printable } from "./terminal.ts";

const WIDTH = 100;
/** What the rest of a long line is set in by. */
const LEAD = /^ *(?:- |FAILED )?/;

/** Breaks a line between words. A long path or address stays whole, but a text with no spaces does not. */
function fitted(line: string): string {
  if (columnsOf(line) <= WIDTH) return line;
  const lead = LEAD.exec(line)?.[0] ?? "";
  const hard = !/[!-~]{60}/.test(line);
  return (
    lead + wrap(line.slice(lead.length), WIDTH - lead.length, { hard }).replaceAll("\n", `\n${" ".repeat(lead.length)}`)
  );
}

/** The sections that have a line, set apart and fitted to a terminal. They are masked first, since a break could hide a secret's shape. */
export const reportOf = (sections: (string | undefined)[][]): string =>
  sections
    .map((lines) => printable(lines.filter(Boolean).join("\n")).replace(/^.+$/gm, fitted))
    .filter(Boolean)
    .join("\n\n");

export const indented = (line: string): string => line.replace(/^/gm, "  ");

/** Lines of aligned columns. The widest give way, by wrapping, until all fit. Figures stand on the right. */
export function tableOf(rows: string[][], { figuresFrom = Infinity } = {}): string[] {
  const gap = "  ";
  const widths = (rows[0] ?? []).map((_cell, column) =>
    rows.reduce(
      (widest, row) => Math.max(widest, ...(row[column] ?? "").split("\n").map((line) => columnsOf(line))),
      0,
    ),
  );
  let excess = widths.reduce((total, width) => total + width + gap.length, -gap.length) - WIDTH;
  for (; excess > 0; excess -= 1) widths[widths.indexOf(Math.max(...widths))] = Math.max(...widths) - 1;
  return rows.flatMap((row) => {
    const cells = widths.map((width, column) =>
      wrap(printable(row[column] ?? ""), width || 1, { hard: true }).split("\n"),
    );
    return Array.from({ length: Math.max(...cells.map(({ length }) => length)) }, (_unused, line) =>
      cells
        .map((parts, column) => {
          const [text = "", width = 0] = [parts[line], widths[column]];
          const padding = " ".repeat(Math.max(0, width - columnsOf(text)));
          return column < figuresFrom ? text + padding : padding + text;
        })
        .join(gap)
        .trimEnd(),
    );
  });
}
