import type { HistoryItem } from "../../../domain/requests/items.ts";
import type { CapturedRequest, ModelRequest } from "../../../domain/requests/responses.ts";

const BROKEN = "Codex sent only the new items, and the response that they follow is not in its trace";

/**
 * Over a WebSocket, Codex sends only what is new and names the response that it follows. This keeps what the server
 * then holds, so that each request can be made whole. Sub-agents share a trace, so each thread has its own chain.
 */
export class ResponseChain {
  readonly #held = new Map<string, { responseId: string; items: HistoryItem[] }>();

  /** `afterPrewarm` is the whole input of a request that follows a prewarm, which is itself not traced. */
  rebuild(threadId: string, sent: ModelRequest, afterPrewarm?: HistoryItem[]): CapturedRequest {
    const { type: _frameType, previous_response_id: previousResponseId, ...body } = sent;
    if (typeof previousResponseId !== "string") return { body };
    const held = this.#held.get(threadId);
    const input = afterPrewarm ?? (held?.responseId === previousResponseId && [...held.items, ...sent.input]);
    if (!input) return { missing: BROKEN };
    return { body: { ...body, input }, wire: { previousResponseId, sentItems: sent.input.length } };
  }

  extend(threadId: string, responseId: string, input: HistoryItem[], output: HistoryItem[]): void {
    this.#held.set(threadId, { responseId, items: [...input, ...output] });
  }
}
