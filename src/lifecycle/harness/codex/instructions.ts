import { head } from "../../support/basics.ts";
import type { InstructionPart } from "../harness.ts";
import type { v2 } from "./generated/index.ts";

// Instructions that can change go in `turn/start`'s `additionalContext`, the one route that reaches every model on
// the next request, is not repeated while unchanged, and outlives restarts and compactions. `thread/resume` ignores
// new instructions, a compaction drops injected ones, and the gpt-6 models ignore those of `collaborationMode`.

const TAGS: Record<Exclude<InstructionPart["source"], "runtime">, string> = {
  delivery: "openclaw_visible_replies",
  profile: "openclaw_workspace_profile",
  skills: "openclaw_skills",
  memory: "openclaw_memory",
  heartbeat: "openclaw_heartbeat",
  "hook-prepend": "openclaw_plugin_context_before",
  "hook-replace": "openclaw_plugin_instructions",
  engine: "openclaw_context_engine",
  "hook-append": "openclaw_plugin_context_after",
};
/** These are collaboration instructions, for a model that is given those. */
const TURN_SCOPED = new Set<InstructionPart["source"]>(["skills", "memory", "heartbeat"]);
export const COLLABORATION_TAG = "collaboration_mode";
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

/** Codex puts a newer model's own collaboration text in place of ours. The mode also has to name the model. */
const takesCollaboration = (model: string | undefined): model is string =>
  model !== undefined && !/^gpt-(?:[6-9]|\d\d)/.test(model);

/**
 * The instructions of one `turn/start`, and the tags that the thread will have seen after it. Old blocks stay in
 * the thread, so each tag that it has seen and that is now unused has to be withdrawn.
 */
export function turnInstructions(
  parts: InstructionPart[],
  seenTags: string[],
  model: string | undefined,
): Pick<v2.TurnStartParams, "additionalContext" | "collaborationMode"> & { tags: string[] } {
  const scoped = takesCollaboration(model) ? parts.filter(({ source }) => TURN_SCOPED.has(source)) : [];
  const blocks = new Map([
    ...seenTags.map((tag) => [tag, WITHDRAWN] as const),
    ...parts.filter((part) => !scoped.includes(part)).flatMap(blocksOfPart),
  ]);
  if (scoped.length > 0) blocks.set(COLLABORATION_TAG, REPLACES + scoped.map(({ text }) => text).join("\n\n"));

  const collaboration = blocks.get(COLLABORATION_TAG);
  const context = [...blocks].filter(([tag]) => tag !== COLLABORATION_TAG);
  return {
    tags: [...blocks.keys()],
    additionalContext: Object.fromEntries(context.map(([tag, value]) => [tag, { kind: "application", value }])),
    collaborationMode:
      collaboration && model
        ? { mode: "default", settings: { model, reasoning_effort: null, developer_instructions: collaboration } }
        : undefined,
  };
}

/** Reads one of our blocks back from a developer message. `turn` is the collaboration block, which joins several parts. */
export function parseBlock(
  text: string,
): { tag: string; value: string; source: InstructionPart["source"] | "turn" } | undefined {
  const [, tag, value] = /^<(openclaw_\w+|collaboration_mode)>(.*)<\/\1>$/s.exec(text) ?? [];
  if (tag === undefined || !(value?.startsWith(REPLACES) || value === WITHDRAWN)) return undefined;
  const source = (Object.keys(TAGS) as (keyof typeof TAGS)[]).find((each) => TAGS[each] === tag.replace(/_\d+$/, ""));
  return { tag, value, source: source ?? "turn" };
}
