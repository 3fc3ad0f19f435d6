import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { head } from "../../support/basics.ts";
import type { SourceExcerpt } from "../../support/errors.ts";
import { isInside } from "../../support/files.ts";
import { mask } from "../../support/secrets.ts";

const LINES_AROUND = 3;
const MAX_LINE_CHARS = 200;
const LOCATION = /((?:file:\/\/)?(?:\/|[A-Za-z]:[\\/])[^():\n]{1,1024}):(\d+):\d+/g;

/** The source around the innermost place in `stack` that is the plugin's own. */
export async function excerptFor(stack: string, root: string): Promise<SourceExcerpt | undefined> {
  for (const [, location = "", number] of stack.matchAll(LOCATION)) {
    const file = location.startsWith("file:") ? fileURLToPath(location) : location;
    if (!isInside(root, file) || file.slice(root.length).includes("node_modules")) continue;
    const text = await readFile(file, "utf8").catch(() => undefined);
    if (text === undefined) continue;
    const line = Number(number);
    const firstLine = Math.max(1, line - LINES_AROUND);
    const lines = text.split(/\r?\n/).slice(firstLine - 1, line + LINES_AROUND);
    return { file, line, firstLine, lines: lines.map((each) => head(mask(each), MAX_LINE_CHARS)) };
  }
  return undefined;
}
