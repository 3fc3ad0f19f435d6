import { blocksOf, isSummary, textOf, type AgentMessage, type ContentBlock } from "../engine/messages.ts";
import { head } from "../support/basics.ts";
import { maskCredentials } from "../support/credentials.ts";
import { isRecord, stableJson } from "../support/values.ts";
import { formatPrompt, formatSection, FRAME_CHARS, SECTION_GAP } from "./format.ts";
import { contextCharLimit, MAX_INPUT_CHARS, overflowOf, partCharLimit, type ProjectionLoss } from "./limits.ts";

export interface CodexContextProjection {
  developerInstructionAddition?: string;
  promptText: string;
  assembledMessages: AgentMessage[];
  prePromptMessageCount: number;
  /** Present when the cap cost something. */
  loss?: ProjectionLoss;
}

/** `elide` names each tool call. `preserve` adds its id and the shape of its input. Neither shows argument values. */
type ToolPayloadMode = "elide" | "preserve";

/** Renders an engine's assembly as the text of one Codex prompt. Equal input gives equal output. */
export function projectContextEngineAssemblyForCodex(params: {
  assembledMessages: AgentMessage[];
  originalHistoryMessages: AgentMessage[];
  prompt: string;
  systemPromptAddition?: string;
  tokenBudget?: number;
  toolPayloadMode?: ToolPayloadMode;
}): CodexContextProjection {
  const { assembledMessages, prompt, toolPayloadMode = "elide" } = params;
  const room = Math.max(0, MAX_INPUT_CHARS - FRAME_CHARS - prompt.length);
  const limit = Math.min(contextCharLimit(params.tokenBudget), room);
  const partLimit = partCharLimit(limit);

  const sections = withoutTrailingPrompt(assembledMessages, prompt).flatMap((message, index) => {
    const parts = message.excludeFromContext ? [] : renderParts(message, toolPayloadMode);
    if (parts.length === 0) return [];
    const text = formatSection(message.role, parts.map((part) => clip(part, partLimit)).join("\n"));
    const truncated = parts.some((part) => part.length > partLimit);
    return [{ index, text, truncated, size: text.length + SECTION_GAP.length, summary: isSummary(message) }];
  });
  const overflow = overflowOf(sections, limit + SECTION_GAP.length);
  const kept = sections.filter((section) => !overflow.has(section));
  const loss = {
    dropped: sections.filter((section) => overflow.has(section)).map(({ index }) => index),
    truncated: kept.filter((section) => section.truncated).map(({ index }) => index),
  };

  const developerInstructionAddition = params.systemPromptAddition?.trim();
  return {
    ...(developerInstructionAddition && { developerInstructionAddition }),
    promptText: formatPrompt(
      kept.map(({ text }) => text),
      prompt,
    ),
    assembledMessages,
    prePromptMessageCount: params.originalHistoryMessages.length,
    ...(loss.dropped.length + loss.truncated.length > 0 && { loss }),
  };
}

export function withoutTrailingPrompt(messages: AgentMessage[], prompt: string): AgentMessage[] {
  const last = messages.at(-1);
  return last?.role === "user" && textOf(last).trim() === prompt.trim() ? messages.slice(0, -1) : messages;
}

function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const kept = head(text, limit);
  return `${kept}\n[truncated ${text.length - kept.length} characters]`;
}

function renderParts(message: AgentMessage, mode: ToolPayloadMode): string[] {
  const parts = blocksOf(message)
    .map((block) => renderBlock(block, mode))
    .filter((part) => part.trim() !== "");
  if (message.role !== "toolResult" && message.role !== "bashExecution") return parts;
  const masked = parts.map((part) => maskCredentials(part));
  if (mode === "elide" || message.role === "bashExecution") return masked;
  return [`tool result: ${message.toolName} id=${message.toolCallId}${message.isError ? " (error)" : ""}`, ...masked];
}

function renderBlock(block: ContentBlock, mode: ToolPayloadMode): string {
  if (block.type === "text") return block.text;
  if (block.type !== "toolCall") return `[${block.type} omitted]`;
  if (mode === "elide") return `tool call: ${block.name} [input omitted]`;
  return `tool call: ${block.name} id=${block.id} input=${stableJson(shapeOf(block.arguments))}`;
}

function shapeOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.slice(0, 1).map(shapeOf);
  if (isRecord(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, shapeOf(item)]));
  return value === null ? "null" : typeof value;
}
