import { isSummaryText, textOf } from "../../domain/engine/messages.ts";
import { resultNamer } from "../../domain/projection/format.ts";
import { isEncrypted, isEncryptedSummary } from "../../domain/requests/items.ts";
import { printOf } from "../../domain/sized.ts";
import type { Step } from "../../domain/source.ts";
import type { TopicKind } from "../../domain/topics.ts";
import { inTranscript } from "../../domain/views/link.ts";
import type { TokenCategory } from "../../domain/views/token-groups.ts";
import type { Entry, Turn } from "../conversation/conversation.ts";
import { partsOf, type RequestPart } from "../requests/parts.ts";
import { tokensOf } from "../requests/segments.ts";
import { Context, ENCRYPTED, type Part, type Stretch } from "./context.ts";
import { stretchOfParts, textPart } from "./text-parts.ts";

const AUTHORS: Partial<Record<TokenCategory, TopicKind>> = {
  base: "codex",
  environment: "codex",
  tools: "tool",
  docs: "file",
  skills: "skill",
  openclaw: "openclaw",
  replaced: "openclaw",
  addition: "plugin",
  hook: "plugin",
};

/** Is given a request's parts in order, and says of each result which tool and call it is of. */
function namerOfResults(): (part: RequestPart) => Pick<Part, "tool" | "callId"> {
  const [tools, inProjection] = [new Map<string, string>(), resultNamer()];
  return ({ role, item, text }) => {
    const callId = (item && "call_id" in item && item.call_id) || undefined;
    if (!item || !callId) return item?.type === "message" && item.role === "user" ? inProjection({ role, text }) : {};
    if ("name" in item) tools.set(callId, item.name);
    return role === "toolResult" ? { tool: tools.get(callId), callId } : {};
  };
}

function partOf(part: RequestPart, named: Pick<Part, "tool" | "callId">): Part {
  const { origin, source: layer, role, item, text } = part;
  const encrypted = item && isEncrypted(item);
  return {
    source: origin === "tool-result" ? origin : origin === "this-turn" ? "prompt" : layer,
    layer,
    isSummary: layer.endsWith("summary") || (layer === "stale" && isSummaryText(text)),
    role,
    author: AUTHORS[origin],
    ...named,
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

export function contextOfParts(parts: RequestPart[], placeAt: Stretch["placeAt"], ...after: Stretch[]): Context {
  const nameResult = namerOfResults();
  const sent = stretchOfParts(
    parts.map((part) => partOf(part, nameResult(part))),
    placeAt,
  );
  const isSealed = parts.some(({ item }) => item && isEncryptedSummary(item));
  return new Context("captured", [sent, ...after], { unreadable: isSealed ? ENCRYPTED : undefined });
}

export function contextOfRequest(entry: Entry, request: Step<"request">, ...after: Stretch[]): Context | undefined {
  const [parts, { id }] = [partsOf(entry, request), request];
  const placeAt: Stretch["placeAt"] = (index) => ({
    rootId: entry.id,
    spanId: id,
    view: "request",
    row: { list: "request", id, index },
  });
  return parts && contextOfParts(parts, placeAt, ...after);
}

/** The turn's last request, and the reply to it. */
export function capturedContext(turn: Turn): Context | undefined {
  const request = turn.requests.at(-1);
  if (!request || !partsOf(turn, request)) return undefined;
  const last = turn.said.at(-1);
  const reply = last?.role === "assistant" && turn.root.output?.status === "completed" ? textOf(last) : "";
  const replied = stretchOfParts(reply ? [textPart("prompt", "assistant", reply)] : [], () =>
    inTranscript(turn.id, -1),
  );
  return contextOfRequest(turn, request, replied);
}
