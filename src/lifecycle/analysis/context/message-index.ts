import { blocksOf, isSummary, outlineOf, toolCallsOf, type AgentMessage } from "../../domain/engine/messages.ts";
import { ToolPairs } from "../../domain/engine/tool-pairs.ts";
import { sum } from "../../support/basics.ts";
import { countTokens } from "../../support/tokens.ts";
import { malformedTextIn } from "../../support/values.ts";
import { isEmptyUtterance, keyOf, startsWith, tokensIn, wordsOf } from "./messages.ts";

/** What the rules need to know of a whole list of messages. It is extended by what is new, and never read again. */
export class MessageIndex {
  readonly roles = new Set<string>();
  /** The keys of the messages that it has more than once. */
  readonly repeated = new Set<string>();
  readonly pairs = new ToolPairs();
  /** The ids of the calls whose result is, or is not, an error. */
  readonly results = { failed: new Set<unknown>(), succeeded: new Set<unknown>() };
  /** The positions of the messages that have half a character in them. */
  readonly malformed: number[] = [];
  emptyCount = 0;
  hasSummary = false;
  hasImage = false;
  readonly #counts = new Map<string, number>();
  #messages: AgentMessage[] = [];
  readonly #counted = { length: 0, tokens: 0, thinking: 0 };

  /** This index if `messages` only extends what it holds, and otherwise a new one. */
  advancedTo(messages: AgentMessage[]): MessageIndex {
    const index = startsWith(messages, this.#messages) ? this : new MessageIndex();
    const from = index.#messages.length;
    messages.slice(from).forEach((message, offset) => index.#add(message, from + offset));
    index.#messages = messages;
    return index;
  }

  count(key: string): number {
    return this.#counts.get(key) ?? 0;
  }

  get tokens(): number {
    return this.#countOn().tokens;
  }

  get thinkingTokens(): number {
    return this.#countOn().thinking;
  }

  /** Only when asked for, since counting is slow. */
  #countOn(): { tokens: number; thinking: number } {
    const counted = this.#counted;
    const added = this.#messages.slice(counted.length);
    counted.length += added.length;
    counted.tokens += tokensIn(added);
    counted.thinking += sum(added.flatMap(blocksOf), (block) =>
      block.type === "thinking" ? countTokens(String(block.thinking)) : 0,
    );
    return counted;
  }

  #add(message: AgentMessage, position: number): void {
    const [key, outline] = [keyOf(message), outlineOf(message)];
    if (this.#counts.has(key)) this.repeated.add(key);
    this.#counts.set(key, this.count(key) + 1);
    this.roles.add(message.role);
    this.pairs.add(outline, position);
    if (message.role === "toolResult") this.results[message.isError ? "failed" : "succeeded"].add(message.toolCallId);
    if (malformedTextIn([wordsOf(message), toolCallsOf(message)]) !== undefined) this.malformed.push(position);
    if (isEmptyUtterance(outline)) this.emptyCount += 1;
    this.hasImage ||= blocksOf(message).some(({ type }) => type === "image");
    this.hasSummary ||= isSummary(message);
  }
}
