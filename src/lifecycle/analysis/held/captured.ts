import { isSummaryText, textOf } from "../../domain/engine/messages.ts";
import { isEncrypted, isEncryptedSummary } from "../../domain/requests/items.ts";
import { printOf } from "../../domain/sized.ts";
import type { Turn } from "../conversation/conversation.ts";
import { partsOf, type RequestPart } from "../requests/parts.ts";
import { tokensOf } from "../requests/segments.ts";
import { Context, ENCRYPTED, type Part } from "./context.ts";
import { inTranscript, stretchOfParts, textPart } from "./text-parts.ts";

function partOf(part: RequestPart): Part {
  const { origin, source: layer, role, item, text } = part;
  const encrypted = item && isEncrypted(item);
  return {
    source: origin === "tool-result" ? origin : origin === "this-turn" ? "prompt" : layer,
    layer,
    isSummary: layer.endsWith("summary") || (layer === "stale" && isSummaryText(text)),
    role,
    encrypted,
    text,
    get tokens() {
      return tokensOf(part);
    },
    get key() {
      // What is encrypted has no text to be told apart by.
      return printOf(encrypted ? item : text.trim());
    },
  };
}

/** The turn's last request, and the reply to it. */
export function capturedContext(turn: Turn): Context | undefined {
  const request = turn.requests.at(-1);
  const parts = request && partsOf(turn, request);
  if (!parts) return undefined;
  const sent = stretchOfParts(parts.map(partOf), (index) => ({
    rootId: turn.id,
    spanId: request.id,
    view: "request",
    row: { list: "request", id: request.id, index },
  }));
  const last = turn.said.at(-1);
  const reply = last?.role === "assistant" && turn.root.output?.status === "completed" ? textOf(last) : "";
  const replied = stretchOfParts(reply ? [textPart("prompt", "assistant", reply)] : [], () =>
    inTranscript(turn.id, -1),
  );
  const isSealed = parts.some(({ item }) => item && isEncryptedSummary(item));
  return new Context("captured", [sent, replied], { unreadable: isSealed ? ENCRYPTED : undefined });
}
