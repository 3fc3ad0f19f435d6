export interface TextBlock {
  type: "text";
  text: string;
}

export interface ToolCallBlock {
  type: "toolCall";
  id: string;
  name: string;
  arguments: unknown;
}

export interface ImageBlock {
  type: "image";
  /** Base64. */
  data: string;
  mimeType: string;
}

/** How OpenClaw's Codex plugin holds a tool's output. It repeats its fields under several names. */
export interface ToolResultBlock {
  type: "toolResult";
  text?: string;
  [alias: string]: unknown;
}

export type ContentBlock =
  | TextBlock
  | ToolCallBlock
  | ToolResultBlock
  | { type: "thinking"; thinking: string }
  | ImageBlock;

/** OpenClaw's message. Which fields it has depends on `role`, and plugins add roles and fields of their own. */
export interface AgentMessage {
  role: string;
  content?: string | ContentBlock[];
  /** Epoch milliseconds. */
  timestamp?: number;
  toolCallId?: string;
  toolName?: string;
  isError?: boolean;
  /** In place of `content`, for `compactionSummary` and `branchSummary`. */
  summary?: string;
  /** In place of `content`, for `bashExecution`. */
  output?: string;
  excludeFromContext?: boolean;
  [field: string]: unknown;
}

/** What the shape of a conversation depends on in a message. */
export interface Outline {
  role: string;
  /** The ids of the tool calls that it makes, and of the one that it answers. */
  calls?: string[];
  answers?: string;
  /** It has no words, calls or anything else in it. */
  isEmpty: boolean;
}

export const textBlock = (text: string): TextBlock => ({ type: "text", text });

export function userMessageOf(text: string, images: ImageBlock[] = [], timestamp?: number): AgentMessage {
  return { role: "user", content: images.length > 0 ? [textBlock(text), ...images] : text, timestamp };
}

/** A message's content as blocks, wherever its role keeps it. */
export function blocksOf(message: AgentMessage): ContentBlock[] {
  const content = message.content ?? message.summary ?? message.output ?? [];
  return typeof content === "string" ? [textBlock(content)] : content;
}

export function toolCallsOf(message: AgentMessage): ToolCallBlock[] {
  return blocksOf(message).filter((block) => block.type === "toolCall");
}

export function outlineOf(message: AgentMessage): Outline {
  const blocks = blocksOf(message);
  // A list that grows by `push` reserves room for 17, and a huge file has tens of thousands of these.
  const calls = blocks.some(({ type }) => type === "toolCall") ? toolCallsOf(message).map(({ id }) => id) : undefined;
  const isEmpty = blocks.every((block) => block.type === "text" && !/\S/.test(block.text));
  return { role: message.role, calls, answers: message.toolCallId, isEmpty };
}

export function imagesOf(message: AgentMessage): ImageBlock[] {
  return blocksOf(message).filter((block) => block.type === "image");
}

export const dataUrlOf = ({ mimeType, data }: ImageBlock): string => `data:${mimeType};base64,${data}`;

function wordsOfBlock(block: ContentBlock): string | undefined {
  if (block.type !== "toolResult") return block.type === "text" ? block.text : undefined;
  // An engine that rebuilds such a block may keep any one of its names.
  return [block.text, block.content, block.output].find((each) => typeof each === "string");
}

/** A message's words, without its tool calls, thinking and images. */
export function textOf(message: AgentMessage): string {
  let text: string | undefined;
  for (const block of blocksOf(message)) {
    const words = wordsOfBlock(block);
    if (typeof words === "string") text = text === undefined ? words : `${text}\n${words}`;
  }
  return text ?? "";
}

/** Everything readable in a message, tool calls included. */
export function fullTextOf(message: AgentMessage): string {
  const calls = toolCallsOf(message).map((call) => `${call.name} ${JSON.stringify(call.arguments ?? {})}`);
  return [textOf(message), ...calls].filter(Boolean).join("\n");
}

/** Messages as one text, for a model that is asked to summarize them. */
export function quoteConversation(messages: AgentMessage[]): string {
  const sections = messages.map((message) => `[${message.role}]\n${fullTextOf(message)}`);
  return `<conversation>\n${sections.join("\n\n").replaceAll("</conversation>", "＜/conversation>")}\n</conversation>`;
}

/** Plugins mark a summary by wrapping a user message in this element. */
export const isSummaryText = (text: string): boolean => /^\s*<summary[\s>]/.test(text);

export function isSummary(message: AgentMessage): boolean {
  return message.role === "compactionSummary" || message.role === "branchSummary" || isSummaryText(textOf(message));
}

/** A tool call and its result as the two messages that a transcript holds, paired by id. */
export function toolExchange(
  call: Omit<ToolCallBlock, "type">,
  result: { content: ContentBlock[]; isError: boolean },
): AgentMessage[] {
  return [
    { role: "assistant", content: [{ type: "toolCall", ...call }], stopReason: "toolUse" },
    { role: "toolResult", toolCallId: call.id, toolName: call.name, content: result.content, isError: result.isError },
  ];
}

/** OpenClaw's built-in runtime does not send a reply again that failed or was stopped. */
export const isAbandoned = ({ role, stopReason }: AgentMessage): boolean =>
  role === "assistant" && (stopReason === "error" || stopReason === "aborted");
