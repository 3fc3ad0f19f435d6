import { dataUrlOf } from "../../domain/engine/messages.ts";
import type { Step } from "../../domain/source.ts";
import { allows } from "../../domain/turn/approvals.ts";
import type { ChatMessage } from "../../domain/turn/chat.ts";
import { head } from "../../support/basics.ts";
import type { Conversation, Entry } from "../conversation/conversation.ts";

const SHOWN_CHARS = 600;

export interface ChatLine {
  spanId: number;
  kind: ChatMessage["via"] | "private" | "allowed" | "refused" | "question" | "answer";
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

/** What passed between the user and the agent during a turn or command, in order. */
export function chatOf(entry: Entry): ChatLine[] {
  const spans = entry.steps("chat", "approval", "question");
  return spans.flatMap((span) =>
    linesOf(span).map((line) => ({ ...line, spanId: span.id, text: head(line.text, SHOWN_CHARS) })),
  );
}

/** A chat line's images, as data URLs. */
export function chatImages(conversation: Conversation, { spanId }: { spanId: number }): string[] {
  return conversation.find(spanId, "chat")?.step.input.images?.map(dataUrlOf) ?? [];
}
