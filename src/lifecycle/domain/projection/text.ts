import { head } from "../../support/basics.ts";
import { maskCredentials } from "../../support/credentials.ts";
import { isRecord, stableJson } from "../../support/values.ts";
import { blocksOf, isSummary, textOf, type AgentMessage, type ContentBlock } from "../engine/messages.ts";
import { formatPrompt, formatSection, FRAME_CHARS, SECTION_GAP } from "./format.ts";
import { contextCharLimit, fitting, MAX_INPUT_CHARS, partCharLimit, type ProjectionLoss } from "./limits.ts";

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

  const sections = withoutTrailingPrompt(assembledMessages, prompt)
    .map((message, index) => ({ message, index, summary: isSummary(message), text: "", truncated: false }))
    .filter(({ message }) => hasContent(message, toolPayloadMode));
  // Only what may fit is rendered, so a long history costs little more than the cap.
  const fits = fitting(sections, limit + SECTION_GAP.length, (section) => {
    const parts = renderParts(section.message, toolPayloadMode);
    section.text = formatSection(section.message.role, parts.map((part) => clip(part, partLimit)).join("\n"));
    section.truncated = parts.some((part) => part.length > partLimit);
    return section.text.length + SECTION_GAP.length;
  });
  const kept = sections.filter((section) => fits.has(section));
  const loss = {
    dropped: sections.filter((section) => !fits.has(section)).map(({ index }) => index),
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

function hasContent(message: AgentMessage, mode: ToolPayloadMode): boolean {
  if (message.excludeFromContext) return false;
  const hasHeading = mode === "preserve" && message.role === "toolResult";
  return hasHeading || blocksOf(message).some((block) => block.type !== "text" || block.text.trim() !== "");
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
  if (block.type === "toolResult" && mode === "preserve") return textOf({ role: "toolResult", content: [block] });
  if (block.type !== "toolCall") return `[${block.type} omitted]`;
  if (mode === "elide") return `tool call: ${block.name} [input omitted]`;
  return `tool call: ${block.name} id=${block.id} input=${stableJson(shapeOf(block.arguments))}`;
}

function shapeOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.slice(0, 1).map(shapeOf);
  if (isRecord(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, shapeOf(item)]));
  return value === null ? "null" : typeof value;
}
