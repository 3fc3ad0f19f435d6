import { HOST_TOOL_NAMES } from "../../domain/turn/tool-names.ts";
import { sum } from "../../support/basics.ts";
import { growingFlatMap } from "../../support/growing-lists.ts";
import { countTokens } from "../../support/tokens.ts";
import type { Turn } from "../conversation/conversation.ts";
import { originOfInstruction } from "../requests/contributions.ts";
import { partsOf, type RequestPart } from "../requests/parts.ts";
import { tokensOf } from "../requests/segments.ts";

/** The model's own, where the runtime reported it. A session file does not. */
export const windowOf = (turn: Turn): number | undefined => turn.last("model-turn")?.output?.contextWindow;

/** What the context has to fit: the window, or the budget where that is less. */
export function roomIn(turn: Turn): number | undefined {
  const room = Math.min(windowOf(turn) ?? Infinity, turn.root.input.setup.tokenBudget || Infinity);
  return Number.isFinite(room) ? room : undefined;
}

/** On Codex, `legacy`'s assembly is never sent. A gateway does not say how it projected any other. */
export function isProjected({ projection, engine, root, conversation }: Turn): boolean {
  if (projection || conversation.has("host")) return projection !== undefined && projection.mode !== "none";
  return engine !== undefined && (engine.id !== "legacy" || root.input.setup.runtime === "openclaw");
}

/** The few parts of a request that are not the conversation itself. */
export const additionsIn = growingFlatMap((part: RequestPart) =>
  part.source === "runtime" || part.role === "tools" || part.origin === "stale" || part.origin === "hook" ? [part] : [],
);

/** The runtime's own instructions and tools, which no engine can do anything about. */
export function overheadOf(turn: Turn): number | undefined {
  const parts = partsOf(turn);
  return parts && sum(additionsIn(parts), (part) => (part.source === "runtime" ? tokensOf(part) : 0));
}

/** What plugins add to a turn's request besides the assembly. */
export function pluginTokensIn({ prepared, assembly }: Turn): { instructions: number; tools: number } {
  if (!prepared) return { instructions: countTokens(assembly?.systemPromptAddition ?? ""), tools: 0 };
  const added = prepared.instructions.filter(({ source }) =>
    ["addition", "hook"].includes(originOfInstruction(source)),
  );
  const instructions = sum(added, ({ text }) => countTokens(text));
  const tools = sum(prepared.tools, (tool) => (HOST_TOOL_NAMES.has(tool.name) ? 0 : countTokens(JSON.stringify(tool))));
  return { instructions, tools };
}
