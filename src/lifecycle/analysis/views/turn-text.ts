import { structuredPatch } from "diff";
import { fullTextOf } from "../../domain/engine/messages.ts";
import { itemRole, itemText } from "../../domain/requests/items.ts";
import type { Recording } from "../../domain/source.ts";
import { head } from "../../support/basics.ts";
import { lastRequestOf } from "../conversation/entry.ts";

/** Diffing is quadratic in the number of changes. */
const MAX_EDITS = 4000;
const MAX_LINES = 400;
const MAX_LINE_CHARS = 400;

export interface Diff {
  added: number;
  removed: number;
  /** Unified format: each line starts with `+`, `-`, a space or `@`. */
  lines: string[];
  omittedLines: number;
}

export function diffTexts(before: string, after: string): Diff {
  const patch = structuredPatch("", "", `${before}\n`, `${after}\n`, "", "", { context: 2, maxEditLength: MAX_EDITS });
  const replaced = (): string[] => [
    ...before.split("\n").map((line) => `-${line}`),
    ...after.split("\n").map((line) => `+${line}`),
  ];
  const lines = patch?.hunks.flatMap((hunk) => [`@ line ${hunk.newStart}`, ...hunk.lines]) ?? replaced();
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  return {
    added: count("+"),
    removed: count("-"),
    lines: lines
      .slice(0, MAX_LINES)
      .map((line) => (line.length > MAX_LINE_CHARS ? `${head(line, MAX_LINE_CHARS)}…` : line)),
    omittedLines: Math.max(0, lines.length - MAX_LINES),
  };
}

/** A turn's request or assembly as text to diff. Undefined when the turn has none. */
export function turnText(
  recording: Recording,
  { turn, of }: { turn: number; of: "request" | "assembly" },
): string | undefined {
  const [root] = recording.spans({ kinds: ["turn"], turn });
  if (!root) return undefined;
  if (of === "request") {
    const request = lastRequestOf(recording, root.id);
    const items = request?.input.map((item) => `[${itemRole(item)}]\n${itemText(item)}`);
    return (
      items && [...(request?.instructions ? [`[instructions]\n${request.instructions}`] : []), ...items].join("\n")
    );
  }
  const span = recording.last("assemble", root.id);
  const assembly = recording.output(span);
  if (!assembly) return span?.error ? `[assemble failed]\n${span.error.message}` : undefined;
  const { systemPromptAddition, contextProjection } = assembly;
  return [
    ...(systemPromptAddition ? [`[systemPromptAddition]\n${systemPromptAddition}`] : []),
    ...(contextProjection ? [`[contextProjection]\n${contextProjection.mode}`] : []),
    ...assembly.messages.map((message) => `[${message.role}]\n${fullTextOf(message)}`),
  ].join("\n");
}
