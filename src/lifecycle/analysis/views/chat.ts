import { dataUrlOf } from "../../domain/engine/messages.ts";
import type { Recording } from "../../domain/source.ts";
import type { Span } from "../../domain/spans.ts";
import { allows } from "../../domain/turn/approvals.ts";
import type { ChatMessage } from "../../domain/turn/chat.ts";
import { head } from "../../support/basics.ts";

const SHOWN_CHARS = 600;

export interface ChatLine {
  spanId: number;
  kind: ChatMessage["via"] | "private" | "allowed" | "refused" | "question" | "answer";
  text: string;
  imageCount?: number;
}

type ChatSpan = Span<"chat"> | Span<"approval"> | Span<"question">;

function linesOf(recording: Recording, span: ChatSpan): Omit<ChatLine, "spanId">[] {
  if (span.kind === "chat") {
    const { via, text = "", images, private: isPrivate } = recording.input(span);
    return [{ kind: isPrivate ? "private" : via, text, imageCount: images?.length }];
  }
  if (span.kind === "approval") {
    const verdict = recording.output(span);
    return verdict ? [{ kind: allows(verdict) ? "allowed" : "refused", text: recording.input(span).detail }] : [];
  }
  const answers = recording.output(span)?.answers ?? {};
  return recording.input(span).questions.flatMap(({ id, question }) => {
    const answer = answers[id];
    return [
      { kind: "question" as const, text: question },
      ...(answer ? [{ kind: "answer" as const, text: answer }] : []),
    ];
  });
}

/** What passed between the user and the agent during a turn or command, in order. */
export function chatOf(recording: Recording, rootId: number): ChatLine[] {
  const spans = recording.spans({ kinds: ["chat", "approval", "question"], rootId }) as ChatSpan[];
  return spans.flatMap((span) =>
    linesOf(recording, span).map((line) => ({ ...line, spanId: span.id, text: head(line.text, SHOWN_CHARS) })),
  );
}

/** A chat line's images, as data URLs. */
export function chatImages(recording: Recording, { spanId }: { spanId: number }): string[] {
  return recording
    .spans({ id: spanId, kinds: ["chat"] })
    .flatMap((span) => recording.input(span).images?.map(dataUrlOf) ?? []);
}
