import type { ConversationSource } from "../../domain/source.ts";
import type { Topic } from "../../domain/topics.ts";
import { derived } from "../../support/derived.ts";
import { estimateTokensIn } from "../../support/estimate.ts";
import { countTokens } from "../../support/tokens.ts";
import { fieldsOf, parseRecord } from "../../support/values.ts";
import { authorOnThread, sectionsOf } from "../requests/sections.ts";
import type { Part } from "./context.ts";

/** A part of a context or, of instructions, one file, skill or tool. */
export interface Piece extends Topic {
  tokens: number;
  part?: Part;
}

function toolsIn(tools: unknown): Piece[] {
  return [tools].flat().flatMap((tool): Piece[] => {
    const { name, type, function: described, tools: members, functionDeclarations = members } = fieldsOf(tool);
    if (Array.isArray(functionDeclarations)) return toolsIn(functionDeclarations);
    return [
      {
        kind: "tool",
        name: String(name ?? fieldsOf(described).name ?? type),
        tokens: countTokens(JSON.stringify(tool)),
      },
    ];
  });
}

/** A file has 100,000 of the first three kinds, so those have one shape. */
export function piecesOf(part: Part): Piece[] {
  const { layer, role, isSummary, tool } = part;
  if (isSummary) return [{ kind: "summary", name: undefined, tokens: part.tokens, part }];
  if (role === "toolResult") return [{ kind: "tool-result", name: tool, tokens: part.tokens, part }];
  if (layer !== "runtime" && layer !== "addition")
    return [{ kind: "conversation", name: undefined, tokens: part.tokens, part }];
  const { text } = part;
  const tools = role === "tools" || role === "additional_tools" ? parseRecord(`{"all":${text}}`)?.all : undefined;
  if (tools) return toolsIn(tools);
  const author = part.author ?? (layer === "addition" ? "plugin" : authorOnThread(role, text));
  return sectionsOf(text, author).map(({ text: section, ...topic }) => ({ ...topic, tokens: countTokens(section) }));
}

/** By OpenClaw's report, which has only their sizes, and only for the session's last run. */
export const reportedPiecesOf = derived((source: ConversationSource): Piece[] =>
  (source.around?.promptReport?.() ?? []).map(({ kind, name, chars }) => ({
    kind,
    name,
    tokens: estimateTokensIn(chars),
  })),
);
