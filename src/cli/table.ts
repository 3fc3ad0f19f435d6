/** A terminal gives Chinese, Japanese and Korean characters two columns. */
const columnsOf = (text: string): number =>
  text.length + (text.match(/[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{scx=Hang}]/gu)?.length ?? 0);

export const WIDTH = 100;

/** Breaks a text between words, and inside one that is longer than a line. */
export function wrapped(text: string, width = WIDTH): string[] {
  const lines = [""];
  for (const word of text.trim().split(/\s+/)) {
    const last = lines.at(-1) ?? "";
    if (last !== "" && columnsOf(`${last} ${word}`) > width) lines.push("");
    for (const char of lines.at(-1) ? ` ${word}` : word) {
      if (columnsOf(lines.at(-1) + char) > width) lines.push("");
      lines[lines.length - 1] += char;
    }
  }
  return lines;
}

/** Lines of aligned columns. The widest give way, by wrapping, until all fit in `WIDTH`. Figures stand on the right. */
export function tableOf(rows: string[][], { gap = "  ", figuresFrom = Infinity } = {}): string[] {
  const widths = (rows[0] ?? []).map((_cell, column) => Math.max(...rows.map((row) => columnsOf(row[column] ?? ""))));
  let excess = widths.reduce((total, width) => total + width + gap.length, -gap.length) - WIDTH;
  for (; excess > 0; excess -= 1) widths[widths.indexOf(Math.max(...widths))] = Math.max(...widths) - 1;
  return rows.flatMap((row) => {
    const cells = widths.map((width, column) => wrapped(row[column] ?? "", width));
    return Array.from({ length: Math.max(...cells.map(({ length }) => length)) }, (_unused, line) =>
      cells
        .map((parts, column) => {
          const [text = "", width = 0] = [parts[line], widths[column]];
          const padding = " ".repeat(width - columnsOf(text));
          return column < figuresFrom ? text + padding : padding + text;
        })
        .join(gap)
        .trimEnd(),
    );
  });
}
