import { fullTextOf, type AgentMessage } from "../../domain/engine/messages.ts";
import { MAX_INPUT_CHARS, usableTokens } from "../../domain/projection/limits.ts";
import { head } from "../../support/basics.ts";

/** Code has fewer bytes to a token than the four that an estimate assumes. */
const BYTES_PER_TOKEN = 3;
/** Under a budget that is only a demonstration's, the model's own window is still larger than this. */
const MIN_PIECE_BYTES = 16_000;
/** The rest of Codex's limit is left for the summary so far. */
const MAX_PIECE_BYTES = MAX_INPUT_CHARS * 0.75;
const LABEL_BYTES = 24;
const MAX_BYTES_PER_CHAR = 3;

/** A history in pieces that a model can each take in one call. Only a message that alone is too long is cut. */
export function piecesOf(messages: AgentMessage[], tokenBudget: number | undefined): AgentMessage[][] {
  const limit = Math.min(MAX_PIECE_BYTES, Math.max(MIN_PIECE_BYTES, usableTokens(tokenBudget) * BYTES_PER_TOKEN));
  const pieces: AgentMessage[][] = [];
  let room = 0;
  for (const message of messages) {
    for (const content of partsOf(fullTextOf(message), limit)) {
      const bytes = Buffer.byteLength(content) + LABEL_BYTES;
      if (bytes > room) {
        pieces.push([]);
        room = limit;
      }
      pieces.at(-1)?.push({ role: message.role, content });
      room -= bytes;
    }
  }
  return pieces;
}

function partsOf(text: string, maxBytes: number): string[] {
  if (Buffer.byteLength(text) <= maxBytes) return [text];
  const parts: string[] = [];
  for (let start = 0; start < text.length; start += parts.at(-1)?.length ?? 0)
    parts.push(head(text.slice(start), Math.floor(maxBytes / MAX_BYTES_PER_CHAR)));
  return parts;
}
