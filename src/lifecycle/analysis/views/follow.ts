import { blocksOf, fullTextOf, textOf, toolCallsOf, type AgentMessage } from "../../domain/engine/messages.ts";
import { neutralize, parsePrompt } from "../../domain/projection/format.ts";
import { itemRole, itemText } from "../../domain/requests/items.ts";
import type { ViewLink } from "../../domain/views/link.ts";
import { head } from "../../support/basics.ts";
import { countTokens } from "../../support/tokens.ts";
import { contextEntries, type ContextEntry } from "../context/context-entries.ts";
import type { Conversation, Entry } from "../conversation/conversation.ts";
import { labelOf, partsOf } from "../requests/parts.ts";
import type { Segment } from "../requests/segments.ts";

const SHOWN_CHARS = 2000;
/** Enough of a text's start to recognise it once it has been cut or wrapped. */
const RECOGNISABLE_CHARS = 48;

/** A message at one stage of its way to the model. `skipped`: it had no need to pass here. */
export interface Stop {
  stage: "Mirror" | "Assembly" | "Projection" | "Request";
  state: "kept" | "added" | "changed" | "lost" | "skipped" | "unknown";
  note: string;
  /** What it became, where it was changed. */
  text?: string;
  tokens?: number;
  place?: ViewLink;
}

interface Sighting {
  index: number;
  text: string;
  whole: boolean;
}

const callIdOf = (message: AgentMessage): string | undefined => message.toolCallId ?? toolCallsOf(message)[0]?.id;

/** Finds a message among what was made from it. Equal messages are common, so `newer` says how many to pass over. */
function sight(message: AgentMessage, pieces: (Segment | undefined)[], newer: number): Sighting | undefined {
  const [words, calls] = [textOf(message), toolCallsOf(message)];
  const callId = callIdOf(message);
  const role = ["assistant", "toolResult"].includes(message.role) ? message.role : "user";
  const isRole = (piece: Segment): boolean => piece.role === role || piece.role === message.role;
  const hasId = ({ item }: Segment): boolean => Boolean(item && "call_id" in item && item.call_id === callId);
  const start = words.trim() ? head(words.trim(), RECOGNISABLE_CHARS) : calls[0] && `tool call: ${calls[0].name}`;
  const isPlain = blocksOf(message).every(({ type }) => type === "text");

  const ways: [matches: (piece: Segment) => boolean, whole: (piece: Segment) => boolean][] = [
    [
      (piece) => hasId(piece) && (piece.role === "toolResult") === (role === "toolResult"),
      ({ text }) => role !== "toolResult" || (isPlain && text.includes(words)),
    ],
    [(piece) => isRole(piece) && words !== "" && piece.text.trim() === words.trim(), () => isPlain],
    [
      (piece) =>
        isRole(piece) && Boolean(start && [start, neutralize(start)].some((each) => piece.text.includes(each))),
      () => false,
    ],
  ];
  for (const [matches, whole] of ways) {
    const found = [...pieces.entries()].filter(([, piece]) => piece && matches(piece));
    const [index = 0, piece] = found.at(-1 - newer) ?? [];
    if (piece) return { index, text: piece.text, whole: whole(piece) };
  }
  return undefined;
}

const shown = (text: string): Pick<Stop, "text" | "tokens"> => ({
  text: head(text, SHOWN_CHARS),
  tokens: countTokens(text),
});

function throughEngine(rootId: number, row: number, { fate, item, after, inHistory }: ContextEntry): Stop[] {
  const inTranscript = {
    rootId,
    view: "transcript",
    row: { list: "transcript", id: rootId, index: inHistory ?? 0 },
  } as const;
  const place = { rootId, view: "context", row: { list: "context", id: rootId, index: row } } as const;
  const tokens = countTokens(item.text);
  const mirror: Stop =
    fate === "added"
      ? { stage: "Mirror", state: "skipped", note: "It is not in the transcript." }
      : {
          stage: "Mirror",
          state: "kept",
          note: `Message ${(inHistory ?? 0) + 1} of the transcript.`,
          tokens,
          place: inTranscript,
        };
  const assembly: Omit<Stop, "stage"> = {
    kept: { state: "kept", note: "The engine passed it on.", tokens },
    added: { state: "added", note: "The engine wrote it.", tokens },
    truncated: { state: "changed", note: "The engine shortened it.", ...shown(after?.text ?? "") },
    dropped: { state: "lost", note: "The engine left it out." },
  }[fate] as Omit<Stop, "stage">;
  return [mirror, { stage: "Assembly", ...assembly, place }];
}

function throughProjection(turn: Entry, entry: ContextEntry, newer: number): Omit<Stop, "stage"> {
  const { id: rootId, projection } = turn;
  if (!projection) return { state: "unknown", note: "Nothing has been projected." };
  if (!entry.after) return { state: "skipped", note: "It was not there to project." };
  if (entry.lostInProjection === "dropped")
    return { state: "lost", note: "It was over the cap, or half of a tool pair." };

  const { items, promptText, newThread, mode } = projection;
  const pieces =
    parsePrompt(promptText)?.sections ?? items.map((item) => ({ role: itemRole(item), text: itemText(item), item }));
  const seen = sight(entry.after.raw as AgentMessage, pieces, newer);
  if (!seen && newThread === undefined && mode !== "per-turn")
    return { state: "skipped", note: "It was left to Codex's thread." };
  if (!seen) return { state: "lost", note: "It has nothing that a projection carries." };
  const row = { list: "projected", id: rootId, index: items.length > 0 ? seen.index : 0 } as const;
  const place = { rootId, view: "context", row } as const;
  if (seen.whole)
    return {
      state: "kept",
      note: `It was projected ${items.length > 0 ? "as an item" : "into the prompt"}.`,
      tokens: countTokens(seen.text),
      place,
    };
  const note = entry.lostInProjection ? "It was cut at the cap." : "It was rewritten for the prompt.";
  return { state: "changed", note, ...shown(seen.text), place };
}

function intoRequest(turn: Entry, message: AgentMessage, newer: number): Omit<Stop, "stage"> {
  const {
    id: rootId,
    requests: [span],
  } = turn;
  const parts = span && partsOf(turn, span);
  if (!parts) return { state: "unknown", note: "No request was captured." };
  // This turn's projection is the likeliest carrier, then the thread's own history, then what earlier turns left.
  for (const sources of [["assembly", "engine-summary"], ["thread"], ["stale"]]) {
    const seen = sight(
      message,
      parts.map((part) => (sources.includes(part.source) ? part : undefined)),
      newer,
    );
    const part = parts[seen?.index ?? -1];
    if (!seen || !part) continue;
    const place = {
      rootId,
      spanId: span.id,
      view: "request",
      row: { list: "request", id: span.id, index: seen.index },
    } as const;
    const note = `The model received it in “${labelOf(part)}”.`;
    return seen.whole
      ? { state: "kept", note, tokens: countTokens(seen.text), place }
      : { state: "changed", note, ...shown(seen.text), place };
  }
  const summarized = parts.some(({ source }) => source.endsWith("summary"));
  return { state: "lost", note: `The model did not receive it${summarized ? ", unless a summary mentions it" : ""}.` };
}

/** One message's way from the mirror to the model. Undefined unless the turn ran an engine on it. */
export function followMessage(
  conversation: Conversation,
  { rootId, list, index }: { rootId: number; list: "context" | "transcript"; index: number },
): Stop[] | undefined {
  const turn = conversation.entry(rootId);
  if (!turn?.last("assemble")) return undefined;
  const entries = contextEntries(turn);
  const row = list === "context" ? index : entries.findIndex(({ inHistory }) => inHistory === index);
  const entry = entries[row];
  if (!entry) return undefined;

  const message = (entry.after ?? entry.item).raw as AgentMessage;
  const isTwin = ({ item, after = item }: ContextEntry): boolean =>
    after.role === message.role &&
    (callIdOf(message) === undefined
      ? after.text === fullTextOf(message)
      : callIdOf(after.raw as AgentMessage) === callIdOf(message));
  const newer = entries.slice(row + 1).filter(isTwin).length;
  return [
    ...throughEngine(rootId, row, entry),
    { stage: "Projection", ...throughProjection(turn, entry, newer) },
    { stage: "Request", ...intoRequest(turn, message, newer) },
  ];
}
