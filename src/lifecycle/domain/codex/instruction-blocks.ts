import type { InstructionPart } from "../turn/prepared.ts";

// How instructions are written in a Codex thread: each part in tagged blocks, of which the newest counts.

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
export const COLLABORATION_TAG = "collaboration_mode";
export const REPLACES = "This block replaces every earlier block with the same tag.\n\n";
export const WITHDRAWN = "The instructions in every earlier block with this tag are withdrawn. Do not follow them.";

export const tagOf = (source: keyof typeof TAGS, index: number): string =>
  TAGS[source] + (index === 0 ? "" : `_${index + 1}`);

/** A part's text, put together again from the newest value of each tag. */
export function textInBlocks(source: keyof typeof TAGS, valueOf: (tag: string) => string | undefined): string {
  let text = "";
  for (let index = 0, value; (value = valueOf(tagOf(source, index)))?.startsWith(REPLACES); index += 1)
    text += value.slice(REPLACES.length);
  return text;
}

/** Reads one of our blocks back from a developer message. `turn` is the collaboration block, which joins several parts. */
export function parseBlock(
  text: string,
): { tag: string; value: string; source: InstructionPart["source"] | "turn" } | undefined {
  const [, tag, value] = /^<(openclaw_\w+|collaboration_mode)>\n?(.*)<\/\1>$/s.exec(text) ?? [];
  if (tag === undefined || !(value?.startsWith(REPLACES) || value === WITHDRAWN)) return undefined;
  const source = (Object.keys(TAGS) as (keyof typeof TAGS)[]).find((each) => TAGS[each] === tag.replace(/_\d+$/, ""));
  return { tag, value, source: source ?? "turn" };
}
