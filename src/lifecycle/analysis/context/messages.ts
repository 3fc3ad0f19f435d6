import {
  fullTextOf,
  isSummary as readsAsSummary,
  outlineOf,
  toolCallsOf,
  type AgentMessage,
  type Outline,
} from "../../domain/engine/messages.ts";
import { head, plural, sum } from "../../support/basics.ts";
import { countTokens } from "../../support/tokens.ts";
import { recent, remembered } from "../conversation/derived.ts";

// What the rules ask of messages.

const QUOTED_CHARS = 60;
const LISTED = 10;

export const wordsOf = remembered(fullTextOf);
export const isSummary = remembered(readsAsSummary);

/** Engines rebuild messages and give them no ids, so they are known by their content. */
export const keyOf = remembered((message: AgentMessage) => {
  const ids = [message.toolCallId ?? "", ...toolCallsOf(message).map(({ id }) => id)];
  return `${message.role} ${ids.join()} ${wordsOf(message)}`;
});

export const keysOf = recent((messages: AgentMessage[]) => messages.map(keyOf));
export const keySetOf = recent((messages: AgentMessage[]): ReadonlySet<string> => new Set(keysOf(messages)));

const tokensOf = remembered((message: AgentMessage) =>
  message.excludeFromContext ? 0 : countTokens(wordsOf(message)),
);
export const tokensIn = recent((messages: AgentMessage[]) => sum(messages, tokensOf));

const knownOutline = remembered(outlineOf);
export const outlinesOf = recent((messages: AgentMessage[]) => messages.map(knownOutline));

export const isEmptyUtterance = ({ role, isEmpty }: Outline): boolean =>
  isEmpty && (role === "user" || role === "assistant");

export function tally(keys: Iterable<string>): Map<string, number> {
  const counts = new Map<string, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

export interface HalfPair {
  id: string;
  has: "call" | "result";
  /** Of the message that holds it. */
  index: number;
}

/** Most calls are made one at a time, and a file's many turns are then spared a map each. */
function isPairedAtOnce({ role, calls, answers }: Outline, index: number, outlines: Outline[]): boolean {
  if (role === "toolResult") return !calls && answers !== undefined && outlines[index - 1]?.calls?.[0] === answers;
  return !calls || (calls.length === 1 && outlines[index + 1]?.role === "toolResult");
}

/** The tool calls that no result follows, and the results that no call precedes. */
export function halfPairsIn(outlines: Outline[]): HalfPair[] {
  if (outlines.every(isPairedAtOnce)) return [];
  const waiting = new Map<string, HalfPair>();
  const orphans: HalfPair[] = [];
  outlines.forEach(({ role, calls, answers }, index) => {
    calls?.forEach((id) => waiting.set(id, { id, has: "call", index }));
    if (role !== "toolResult") return;
    const id = String(answers);
    if (!waiting.delete(id)) orphans.push({ id, has: "result", index });
  });
  return [...waiting.values(), ...orphans].toSorted((a, b) => a.index - b.index);
}

export function quote(text: string): string {
  const line = head(text.trim(), QUOTED_CHARS + 1).replace(/\s+/g, " ");
  return `“${line.length > QUOTED_CHARS ? `${head(line, QUOTED_CHARS)}…` : line}”`;
}

export const describe = (message: AgentMessage | undefined): string =>
  message ? `${message.role} ${quote(wordsOf(message))}` : "";

/** The first few of `items`, as a finding's evidence. */
export function listed<T>(items: T[], line: (item: T) => string): string[] {
  const more = items.length - LISTED;
  return [...items.slice(0, LISTED).map(line), ...(more > 0 ? [`and ${plural(more, "other")}`] : [])];
}
