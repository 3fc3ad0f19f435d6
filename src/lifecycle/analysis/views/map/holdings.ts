import { fullTextOf, isSummary, textOf, type AgentMessage } from "../../../domain/engine/messages.ts";
import { isEncrypted } from "../../../domain/requests/items.ts";
import { printOf, type Sized } from "../../../domain/sized.ts";
import type { ConversationSource } from "../../../domain/source.ts";
import type { ViewLink } from "../../../domain/views/link.ts";
import { finderOf } from "../../../domain/views/presence.ts";
import type { MapSource } from "../../../domain/views/token-groups.ts";
import { lazyConcat, prefilterOf } from "../../../support/lazy-list.ts";
import { countTokens, estimateTokensIn } from "../../../support/tokens.ts";
import type { Turn } from "../../conversation/conversation.ts";
import { derived } from "../../conversation/derived.ts";
import { partsOf } from "../../requests/parts.ts";
import { tokensOf } from "../../requests/segments.ts";

export interface Held {
  /** The same in every turn that holds it. */
  key: string | number;
  role: string;
  place: ViewLink;
  encrypted?: boolean;
  text(): string;
}

/** What the model held at the end of a turn, the oldest first. It goes by index, since a file's can be 100,000 long. */
export interface Holdings {
  length: number;
  /** No request shows it, and its tokens come from sizes. */
  inferred: boolean;
  /** Keys of one kind never match those of the other. */
  keyedBy: "text" | "index";
  sourceAt(index: number): MapSource;
  tokensAt(index: number): number;
  heldAt(index: number): Held;
  finder(text: string): (index: number) => boolean;
}

/** The turn's last request, and the reply to it. */
function captured(turn: Turn): Holdings | undefined {
  const request = turn.requests.at(-1);
  const parts = request && partsOf(turn, request);
  if (!parts) return undefined;
  const rootId = turn.id;
  const last = turn.said.at(-1);
  const reply = last?.role === "assistant" && turn.root.output?.status === "completed" ? textOf(last) : "";
  const textAt = (index: number): string => parts[index]?.text ?? reply;
  return {
    length: parts.length + (reply ? 1 : 0),
    inferred: false,
    keyedBy: "text",
    sourceAt(index) {
      const { origin, source } = parts[index] ?? { origin: "this-turn", source: "prompt" };
      return origin === "tool-result" ? origin : origin === "this-turn" ? "prompt" : source;
    },
    tokensAt: (index) => (parts[index] ? tokensOf(parts[index]) : countTokens(reply)),
    heldAt(index) {
      const [part, text] = [parts[index], textAt(index)];
      const place: ViewLink = part
        ? { rootId, spanId: request.id, view: "request", row: { list: "request", id: request.id, index } }
        : { rootId, view: "transcript", row: { list: "transcript", id: rootId, index: -1 } };
      const encrypted = part?.item && isEncrypted(part.item);
      // What is encrypted has no text to be told apart by.
      const key = printOf(encrypted ? part.item : text.trim());
      return { key, role: part?.role ?? "assistant", place, encrypted, text: () => text };
    },
    finder(text) {
      const holds = finderOf(text);
      return (index) => holds(textAt(index));
    },
  };
}

/** A watched turn without a Codex thread, whose model got what the engine assembled and not the transcript. */
function assembled(turn: Turn): Holdings | undefined {
  const step = turn.last("assemble");
  const given = step?.output?.messages;
  if (!step || !Array.isArray(given) || !turn.root.output || turn.root.output.threadId) return undefined;
  const messages = lazyConcat(given, turn.said);
  const messageAt = (index: number): AgentMessage => messages[index] as AgentMessage;
  const textAt = (index: number): string => fullTextOf(messageAt(index));
  return {
    length: messages.length,
    inferred: true,
    keyedBy: "text",
    sourceAt(index) {
      if (messageAt(index).role === "toolResult") return "tool-result";
      return index >= given.length ? "prompt" : isSummary(messageAt(index)) ? "engine-summary" : "assembly";
    },
    tokensAt: (index) => estimateTokensIn(Buffer.byteLength(textAt(index))),
    heldAt(index) {
      const rootId = turn.id;
      const place: ViewLink =
        index < given.length
          ? { rootId, spanId: step.id, view: "step", row: { list: "output-messages", id: step.id, index } }
          : { rootId, view: "transcript", row: { list: "transcript", id: rootId, index: index - messages.length } };
      return { key: printOf(textAt(index).trim()), role: messageAt(index).role, place, text: () => textAt(index) };
    },
    finder(text) {
      const holds = finderOf(text);
      return (index) => holds(textAt(index));
    },
  };
}

let lastKey = 0;
const keyOf = derived((item: Sized) => item.checksum ?? item.key ?? `#${(lastKey += 1)}`);
const outlined = (item: Sized): Omit<Held, "place" | "text"> => ({
  key: keyOf(item),
  role: item.role,
  encrypted: item.kind === "summary" && item.bytes === 0,
});
/** Reading is what costs, so each item is read for a text only once. */
const verdictsOn = derived((_source: ConversationSource, _text: string) => new WeakMap<Sized, boolean>());

/** Where Codex compacted during the turn: what the last compaction left, and where the turn goes on in `all`. */
function afterCompacting(turn: Turn, all: Sized[]): { left: (Held & { item: Sized })[]; from: number } {
  const steps = turn.steps("native-compaction");
  const fates = steps.map((step) => step.indexed?.fates?.() ?? []);
  const given = new Set(fates.flatMap((each) => each.map(({ item }) => item)));
  const from = given.size > 0 ? all.findLastIndex((item) => given.has(item)) + 1 : 0;
  const step = steps.at(-1);
  // In a session that is paired with its rollout, it was not the transcript that Codex compacted.
  if (!step || from === 0) return { left: [], from: 0 };
  const audit = step.indexed?.audit?.();
  const left = (fates.at(-1) ?? []).flatMap(({ after: item }, index) => {
    const row = { list: "audit", id: step.id, index } as const;
    const place = { rootId: turn.id, spanId: step.id, view: "compaction", row } as const;
    return item ? [{ item, ...outlined(item), place, text: () => audit?.[index]?.after?.text ?? "" }] : [];
  });
  return { left, from };
}

/** From a file's index, with nothing read until a text is asked for. */
function inferred(turn: Turn): Holdings | undefined {
  const before = turn.last("read-mirror")?.indexed?.outlines;
  if (!before) return undefined;
  const { id: rootId, conversation } = turn;
  const all = before.concat(turn.last("mirror")?.indexed?.outlines ?? []);
  const messages = lazyConcat(turn.history, turn.said);
  const { left, from } = afterCompacting(turn, all);
  const items = left.length + from > 0 ? [...left.map(({ item }) => item), ...all.slice(from)] : all;
  const rowOf = (index: number): number => index - left.length + from;
  const isThread = turn.last("mirror")?.indexed?.ofThread === true;

  function heldAt(index: number): Held {
    const item = items[index] as Sized;
    const row = { list: "transcript", id: rootId, index: rowOf(index) } as const;
    const text = (): string => fullTextOf(messages[row.index] ?? { role: item.role });
    return left[index] ?? { ...outlined(item), place: { rootId, view: "transcript", row }, text };
  }
  return {
    length: items.length,
    inferred: true,
    keyedBy: "index",
    sourceAt(index) {
      const { kind, role, projection } = items[index] as Sized;
      const isNew = index >= left.length && rowOf(index) >= before.length;
      if (kind === "instructions") return "runtime";
      if (kind === "summary") return isThread ? "native-summary" : "engine-summary";
      if (role === "toolResult") return "tool-result";
      if (projection) return isNew ? "assembly" : "stale";
      return isNew ? "prompt" : isThread ? "thread" : "transcript";
    },
    tokensAt: (index) => estimateTokensIn((items[index] as Sized).bytes),
    heldAt,
    finder(text) {
      const [holds, mayHold, verdicts] = [
        finderOf(text),
        prefilterOf(messages)(text),
        verdictsOn(conversation.source, text),
      ];
      return (index) => {
        const item = items[index] as Sized;
        if (!verdicts.has(item))
          verdicts.set(item, (index < left.length || mayHold(rowOf(index))) && holds(heldAt(index).text()));
        return verdicts.get(item) === true;
      };
    },
  };
}

export const holdingsOf = (turn: Turn): Holdings | undefined =>
  captured(turn) ?? (turn.conversation.has("host") ? undefined : assembled(turn)) ?? inferred(turn);
