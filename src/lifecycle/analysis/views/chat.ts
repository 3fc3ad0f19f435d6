import { dataUrlOf, textOf } from "../../domain/engine/messages.ts";
import type { Step } from "../../domain/source.ts";
import { allows } from "../../domain/turn/approvals.ts";
import type { ChatMessage } from "../../domain/turn/chat.ts";
import { head } from "../../support/basics.ts";
import type { Conversation, Entry } from "../conversation/conversation.ts";

const SHOWN_CHARS = 600;
const SHOWN_OF_IMPORT = 6;
const READ_CHARS = 500_000;

export interface ChatLine {
  spanId: number;
  kind:
    | ChatMessage["via"]
    | "private"
    | "allowed"
    | "refused"
    | "question"
    | "answer"
    | "earlier-prompt"
    | "earlier-reply";
  text: string;
  imageCount?: number;
}

function linesOf(span: Step<"chat" | "approval" | "question">): Omit<ChatLine, "spanId">[] {
  if (span.kind === "chat") {
    const { via, text = "", images, private: isPrivate } = span.input;
    return [{ kind: isPrivate ? "private" : via, text, imageCount: images?.length }];
  }
  if (span.kind === "approval") {
    const verdict = span.output;
    return verdict ? [{ kind: allows(verdict) ? "allowed" : "refused", text: span.input.detail }] : [];
  }
  const answers = span.output?.answers ?? {};
  return span.input.questions.flatMap(({ id, question }) => {
    const answer = answers[id];
    return [
      { kind: "question" as const, text: question },
      ...(answer ? [{ kind: "answer" as const, text: answer }] : []),
    ];
  });
}

/** Where the conversation had got to. The Transcript pane has all of it. */
function endOfImport({ id: spanId, history }: Entry): ChatLine[] {
  const lines: ChatLine[] = [];
  for (let index = history.length - 1; index >= 0 && lines.length < SHOWN_OF_IMPORT; index -= 1) {
    const message = history[index];
    const text = message?.role === "user" || message?.role === "assistant" ? head(textOf(message), SHOWN_CHARS) : "";
    if (text) lines.unshift({ spanId, kind: message?.role === "user" ? "earlier-prompt" : "earlier-reply", text });
  }
  return lines;
}

/** What passed between the user and the agent during a turn or command, in order. */
export function chatOf(entry: Entry, chars = SHOWN_CHARS): ChatLine[] {
  if (entry.root.kind === "import") return endOfImport(entry);
  const spans = entry.steps("chat", "approval", "question");
  return spans.flatMap((span) =>
    linesOf(span).map((line) => ({ ...line, spanId: span.id, text: head(line.text, chars) })),
  );
}

/** The same for reading, uncut, with the prompt before it. A file has a reply in place of chat lines. */
export function wholeChatOf(entry: Entry): { kind: ChatLine["kind"] | "prompt"; text: string }[] {
  const lines = chatOf(entry, READ_CHARS).filter(({ kind }) => kind !== "attachment");
  if (!entry.is("turn")) return lines;
  const { input, output } = entry.root;
  const reply = lines.length === 0 ? [{ kind: "final" as const, text: head(output?.reply ?? "", READ_CHARS) }] : lines;
  return [{ kind: "prompt", text: head(input.prompt, READ_CHARS) }, ...reply];
}

/** A chat line's images, as data URLs. */
export function chatImages(conversation: Conversation, { spanId }: { spanId: number }): string[] {
  return conversation.find(spanId, "chat")?.step.input.images?.map(dataUrlOf) ?? [];
}
