import { COLLABORATION_TAG, parseBlock, REPLACES, tagOf, WITHDRAWN } from "../../../domain/codex/instruction-blocks.ts";
import { keepsAdditionalContext } from "../../../domain/codex/version.ts";
import { itemText, type HistoryItem } from "../../../domain/requests/items.ts";
import type { HistoryChange } from "../../../domain/turn/outcome.ts";
import type { InstructionPart } from "../../../domain/turn/prepared.ts";
import { head } from "../../../support/basics.ts";
import type { Binding } from "../../store/binding.ts";
import type { v2 } from "./generated/index.ts";

// Instructions that can change go in `turn/start`'s `additionalContext`, the one route that reaches every model on
// the next request and is not repeated while unchanged. `thread/resume` ignores new instructions, a compaction drops
// injected ones, and the gpt-6 models ignore those of `collaborationMode`.

/** These are collaboration instructions, for a model that is given those. */
const TURN_SCOPED = new Set<InstructionPart["source"]>(["skills", "memory", "heartbeat"]);
/** Codex cuts the middle out of a value past 40,000 bytes, and its older versions past 4,000. */
const BLOCK_BYTES = { current: 36_000, older: 3_900 };
const MAX_BYTES_PER_CHAR = 3;
export type SentBlocks = Pick<Binding, "instructionTags" | "respelledTags">;
export const NO_BLOCKS: SentBlocks = { instructionTags: [], respelledTags: [] };

/** The tagged blocks in which a part travels. The runtime's own part has none: it goes in `thread/start`. */
function blocksOfPart({ source, text }: InstructionPart, maxBytes: number): [tag: string, value: string][] {
  if (source === "runtime") return [];
  return split(text, maxBytes).map((piece, index) => [tagOf(source, index), REPLACES + piece]);
}

function split(text: string, maxBytes: number): string[] {
  const pieces: string[] = [];
  for (let rest = text; rest !== ""; rest = rest.slice(pieces.at(-1)?.length)) {
    const ascii = head(rest, maxBytes);
    const most = Buffer.byteLength(ascii) <= maxBytes ? ascii : head(rest, maxBytes / MAX_BYTES_PER_CHAR);
    const lineEnd = most.lastIndexOf("\n") + 1;
    pieces.push(most !== rest && lineEnd > most.length / 2 ? most.slice(0, lineEnd) : most);
  }
  return pieces;
}

/** Codex puts a newer model's own collaboration text in place of ours. The mode also has to name the model. */
const takesCollaboration = (model: string | undefined): model is string =>
  model !== undefined && !/^gpt-(?:[6-9]|\d\d)/.test(model);

/**
 * The instructions of one `turn/start`, and the tags that the thread will have seen after it. Old blocks stay in
 * the thread, so each tag that it has seen and that is now unused has to be withdrawn.
 */
export function turnInstructions(
  parts: InstructionPart[],
  { instructionTags: seenTags, respelledTags }: SentBlocks,
  { model, version = "" }: { model?: string; version?: string },
): Pick<v2.TurnStartParams, "additionalContext" | "collaborationMode"> & { sent: SentBlocks } {
  const isCurrent = keepsAdditionalContext(version);
  // Older versions neither cut nor drop collaboration instructions, so there all that can go that way does.
  const isScoped = ({ source }: InstructionPart): boolean =>
    isCurrent ? TURN_SCOPED.has(source) : source !== "runtime";
  const scoped = takesCollaboration(model) ? parts.filter(isScoped) : [];
  const maxBytes = isCurrent ? BLOCK_BYTES.current : BLOCK_BYTES.older;
  const blocks = new Map([
    ...seenTags.map((tag) => [tag, WITHDRAWN] as const),
    ...parts.filter((part) => !scoped.includes(part)).flatMap((part) => blocksOfPart(part, maxBytes)),
  ]);
  if (scoped.length > 0) blocks.set(COLLABORATION_TAG, REPLACES + scoped.map(({ text }) => text).join("\n\n"));

  const collaboration = blocks.get(COLLABORATION_TAG);
  const context = [...blocks]
    .filter(([tag]) => tag !== COLLABORATION_TAG)
    .map(
      ([tag, value]) =>
        [tag, { kind: "application", value: respelledTags.includes(tag) ? `\n${value}` : value }] as const,
    );
  return {
    sent: { instructionTags: [...blocks.keys()], respelledTags },
    additionalContext: Object.fromEntries(context),
    collaborationMode:
      collaboration && model
        ? { mode: "default", settings: { model, reasoning_effort: null, developer_instructions: collaboration } }
        : undefined,
  };
}

function newestBlocksIn(items: HistoryItem[]): Map<string, string> {
  const texts = items.flatMap((item) =>
    item.type === "message" && item.role === "developer"
      ? item.content.map((part) => itemText({ ...item, content: [part] }))
      : [],
  );
  return new Map(texts.flatMap((text) => parseBlock(text) ?? []).map(({ tag, value }) => [tag, value]));
}

/**
 * Codex does not send an unchanged value again, even once a compaction has dropped it. So each block that was lost
 * gains or loses a line break. Where the history cannot be read, all count as lost.
 */
export function afterCompaction({ instructionTags, respelledTags }: SentBlocks, change?: HistoryChange): SentBlocks {
  const [before, after] = [newestBlocksIn(change?.before ?? []), newestBlocksIn(change?.after ?? [])];
  const lost = instructionTags.filter((tag) => !change || before.get(tag) !== after.get(tag));
  return { instructionTags, respelledTags: [...new Set(respelledTags).symmetricDifference(new Set(lost))] };
}
