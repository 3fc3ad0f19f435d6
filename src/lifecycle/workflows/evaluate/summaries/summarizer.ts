import type { LlmRequest } from "../../../domain/engine/contract.ts";
import { configuredPricing, costOf, NO_TOKENS, totalOf, type Pricing, type Tokens } from "../../../domain/pricing.ts";
import { messageItem } from "../../../domain/projection/items.ts";
import { itemRole, itemText, type HistoryItem } from "../../../domain/requests/items.ts";
import { isOffline } from "../../../domain/settings/choices.ts";
import type { Setup } from "../../../domain/settings/setup.ts";
import { completionKey } from "../../../runtime/engines/engine-host.ts";
import { systemPromptOf, type Completion, type Harness } from "../../../runtime/harness/harness.ts";
import { respond } from "../../../runtime/offline-model/respond.ts";
import { PastDeadline, withDeadline } from "../../../support/async.ts";
import { sum } from "../../../support/basics.ts";
import { masked } from "../../../support/secrets.ts";
import { countTokens } from "../../../support/tokens.ts";
import { digest } from "../../../support/values.ts";
import type { AnswerCache, Answered } from "./answer-cache.ts";
import type { SpendingLimit } from "./spending.ts";

/** What a real model is expected to write, where the caller sets no limit. */
const USUAL_ANSWER_TOKENS = 2000;
const HAND_OVER =
  "Summarize this conversation for the assistant that will take it over: the progress, the decisions, " +
  "the constraints, what is left to do, and the names and references that it will need.";
const ANSWER = "Answer the user's question from this conversation alone, in a sentence.";

export interface SummarizerTerms {
  setup: Setup;
  /** Of the conversation. A call to another model has that model's price, where the config gives one. */
  pricing: Pricing;
  cache: AnswerCache;
  spendingLimit: SpendingLimit;
  /** Ends every call. */
  signal: AbortSignal;
}

const quoted = (items: HistoryItem[]): string =>
  `<conversation>\n${items.map((item) => `[${itemRole(item)}]\n${itemText(item)}`).join("\n\n")}\n</conversation>`;

const inputTokensOf = (request: LlmRequest): number =>
  countTokens(systemPromptOf(request)) +
  sum(request.messages, ({ role, content }) => (role === "system" ? 0 : countTokens(content)));

function offlineAnswer(request: LlmRequest): string {
  const input = request.messages.flatMap(({ role, content }) => (role === "system" ? [] : messageItem(role, content)));
  return itemText(respond({ instructions: systemPromptOf(request), input }, false));
}

/** Every model call of an evaluation. */
export class Summarizer {
  /** What the set-up would pay for its summaries, whether or not they were cached here. */
  bill = { calls: 0, tokens: NO_TOKENS, cost: 0 };
  /** Of those calls, Codex's own, which its rollouts show. */
  ofThreads = NO_TOKENS;
  flushes = NO_TOKENS;
  /** An engine may hide this, and go on with something worse than it would have had. */
  failure?: unknown;
  readonly #terms: SummarizerTerms;

  constructor(terms: SummarizerTerms) {
    this.#terms = terms;
  }

  get isReal(): boolean {
    return !isOffline(this.#terms.setup.modelSource);
  }

  async forEngine(request: LlmRequest, setup: Setup, live: Harness): Promise<Completion> {
    const answered = await this.#answer(request, setup, live, () => offlineAnswer(request));
    this.#charge(answered.usage, setup);
    return answered;
  }

  /** `sent` is what Codex's own request for it would have been. */
  async forThread(items: HistoryItem[], sent: Partial<Tokens>, live: Harness): Promise<string> {
    const { setup } = this.#terms;
    const offline = (): string => itemText(respond({ input: [...items, messageItem("user", HAND_OVER)] }, true));
    const request: LlmRequest = {
      systemPrompt: HAND_OVER,
      messages: [{ role: "user", content: quoted(items) }],
      signal: withDeadline(setup.compactionTimeoutSeconds),
    };
    const { text, usage } = this.isReal ? await this.#answer(request, setup, live, offline) : { text: offline() };
    const tokens = { ...NO_TOKENS, ...sent, output: usage?.output ?? countTokens(text) };
    this.ofThreads = totalOf([this.ofThreads, tokens]);
    this.#charge(tokens, setup);
    return text;
  }

  /** Nothing is asked of a model for a memory flush, whose answer the session does not see. */
  noteFlush(tokens: Tokens): void {
    this.flushes = totalOf([this.flushes, tokens]);
  }

  /** It is no part of the set-up's cost. */
  async forQuestion(items: HistoryItem[], live: Harness): Promise<string> {
    const request: LlmRequest = { systemPrompt: ANSWER, messages: [{ role: "user", content: quoted(items) }] };
    return (await this.#answer(request, this.#terms.setup, live, () => "")).text;
  }

  #charge(tokens: Tokens, setup: Setup): void {
    const { pricing } = this.#terms;
    const own = pricing.unit === "usd" ? configuredPricing(setup.providers, setup) : undefined;
    const { calls, tokens: before, cost } = this.bill;
    this.bill = { calls: calls + 1, tokens: totalOf([before, tokens]), cost: cost + costOf(tokens, own ?? pricing) };
  }

  async #answer(request: LlmRequest, setup: Setup, live: Harness, offline: () => string): Promise<Answered> {
    const counted = (text: string): Answered => {
      const [input, output] = [inputTokensOf(request), countTokens(text)];
      return { text, stopReason: "stop", usage: { ...NO_TOKENS, input, output, total: input + output } };
    };
    if (!this.isReal) return counted(offline());
    // The set-up has failed, so nothing more is paid for it.
    if (this.failure !== undefined) throw this.failure;

    const { spendingLimit, cache } = this.#terms;
    const { modelSource, baseUrl, provider, model } = setup;
    const { maxTokens, temperature, reasoning, responseFormat } = request;
    const settings = { modelSource, baseUrl, provider, model, maxTokens, temperature, reasoning, responseFormat };
    const key = digest([settings, completionKey(request)]);
    const cached = await cache.get(key);
    if (cached) return cached;

    const input = inputTokensOf(request);
    const expected = { ...NO_TOKENS, input, output: Math.min(maxTokens ?? Infinity, USUAL_ANSWER_TOKENS, input) };
    const signal = AbortSignal.any([this.#terms.signal, ...(request.signal ? [request.signal] : [])]);
    try {
      const answered = await spendingLimit.pay(expected, setup, async () => {
        const completion = await live.complete({ ...request, signal }, setup);
        return masked({ ...completion, usage: completion.usage ?? counted(completion.text).usage });
      });
      if (!answered) return counted(offline());
      // What was lost after such a summary would be held against the set-up, and is the model's doing.
      if (answered.stopReason === "length") throw new Error(`The answer of ${model} was cut off at its output limit`);
      if (answered.text.trim() === "") throw new Error(`The answer of ${model} was empty`);
      await cache.set(key, answered);
      return answered;
    } catch (error) {
      // An engine may give up on a call of its own accord. It may not pass the limit on a compaction.
      if (!signal.aborted || signal.reason instanceof PastDeadline) this.failure ??= error;
      throw error;
    }
  }
}
