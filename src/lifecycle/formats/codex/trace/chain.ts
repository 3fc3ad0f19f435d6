import type { HistoryItem } from "../../../domain/requests/items.ts";
import type { CapturedRequest, ModelRequest } from "../../../domain/requests/responses.ts";
import { isSameJson, markImmutable } from "../../../support/snapshot.ts";

const BROKEN = "Codex sent only the new items, and the response that they follow is not in its trace";

/** Over HTTP each request repeats the one before, whose items need not be recorded again. */
const reusing = (earlier: HistoryItem[] = [], items: HistoryItem[]): HistoryItem[] =>
  items.map((item, index) =>
    isSameJson(item, earlier[index]) ? (earlier[index] as HistoryItem) : markImmutable(item),
  );

/**
 * Over a WebSocket, Codex sends only what is new and names the response that it follows. This keeps what the server
 * then holds, so that each request can be made whole. Sub-agents share a trace, so each thread has its own chain.
 */
export class ResponseChain {
  readonly #held = new Map<string, { responseId: string; items: HistoryItem[] }>();

  /** `afterPrewarm` is the whole input of a request that follows a prewarm, which is itself not traced. */
  rebuild(threadId: string, sent: ModelRequest, afterPrewarm?: HistoryItem[]): CapturedRequest {
    const { type: _frameType, previous_response_id: previousResponseId, ...body } = sent;
    const held = this.#held.get(threadId);
    if (typeof previousResponseId !== "string") return { body: { ...body, input: reusing(held?.items, sent.input) } };
    const input =
      afterPrewarm?.map(markImmutable) ??
      (held?.responseId === previousResponseId && [...held.items, ...sent.input.map(markImmutable)]);
    if (!input) return { missing: BROKEN };
    return { body: { ...body, input }, wire: { previousResponseId, sentItems: sent.input.length } };
  }

  extend(threadId: string, responseId: string, input: HistoryItem[], output: HistoryItem[]): void {
    this.#held.set(threadId, { responseId, items: [...input, ...output.map(markImmutable)] });
  }
}
