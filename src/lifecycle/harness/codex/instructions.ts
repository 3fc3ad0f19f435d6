import { head } from "../../support/basics.ts";
import type { InstructionPart } from "../harness.ts";
import type { v2 } from "./generated/index.ts";

// Instructions that can change go in `turn/start`'s `additionalContext`, the one route that reaches every model on
// the next request, is not repeated while unchanged, and outlives restarts and compactions. `thread/resume` ignores
// new instructions, a compaction drops injected ones, and the gpt-6 models ignore those of `collaborationMode`.

const TAGS: Record<Exclude<InstructionPart["source"], "runtime">, string> = {
  "hook-prepend": "openclaw_plugin_context_before",
  "hook-replace": "openclaw_plugin_instructions",
  engine: "openclaw_context_engine",
  "hook-append": "openclaw_plugin_context_after",
};
/** Codex cuts the middle out of a value past 40,000 bytes. */
const MAX_BLOCK_BYTES = 36_000;
const MAX_BYTES_PER_CHAR = 3;
const REPLACES = "This block replaces every earlier block with the same tag.\n\n";
export const WITHDRAWN = "The instructions in every earlier block with this tag are withdrawn. Do not follow them.";

/** The tagged blocks in which a part travels. The runtime's own part has none: it goes in `thread/start`. */
export function blocksOfPart({ source, text }: InstructionPart): [tag: string, value: string][] {
  if (source === "runtime") return [];
  return split(text).map((piece, index) => [TAGS[source] + (index === 0 ? "" : `_${index + 1}`), REPLACES + piece]);
}

function split(text: string): string[] {
  if (Buffer.byteLength(text) <= MAX_BLOCK_BYTES) return [text];
  const ascii = head(text, MAX_BLOCK_BYTES);
  const most = Buffer.byteLength(ascii) <= MAX_BLOCK_BYTES ? ascii : head(text, MAX_BLOCK_BYTES / MAX_BYTES_PER_CHAR);
  const lineEnd = most.lastIndexOf("\n") + 1;
  const end = lineEnd > most.length / 2 ? lineEnd : most.length;
  return [text.slice(0, end), ...split(text.slice(end))];
}

/** Old blocks stay in the thread, so each tag that it has seen and that is now unused has to be withdrawn. */
export function additionalContextFor(
  parts: InstructionPart[],
  seenTags: string[],
): Record<string, v2.AdditionalContextEntry> {
  const blocks = [...seenTags.map((tag) => [tag, WITHDRAWN] as const), ...parts.flatMap(blocksOfPart)];
  return Object.fromEntries(blocks.map(([tag, value]) => [tag, { kind: "application", value }]));
}

/** Reads one of our blocks back from a developer message. */
export function parseBlock(text: string): { tag: string; value: string } | undefined {
  const [, tag, value] = /^<(openclaw_\w+)>(.*)<\/\1>$/s.exec(text) ?? [];
  return tag === undefined || value === undefined ? undefined : { tag, value };
}
