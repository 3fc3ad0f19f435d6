import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { LlmRequest, Usage } from "../../../domain/engine/contract.ts";
import { configuredPricing, costOf, NO_TOKENS, totalOf, type Pricing, type Tokens } from "../../../domain/pricing.ts";
import { messageItem } from "../../../domain/projection/items.ts";
import { itemRole, itemText, type HistoryItem } from "../../../domain/requests/items.ts";
import { isOffline } from "../../../domain/settings/choices.ts";
import type { Setup } from "../../../domain/settings/setup.ts";
import { completionKey } from "../../../runtime/engines/engine-host.ts";
import { systemPromptOf, type Completion, type Harness } from "../../../runtime/harness/harness.ts";
import { respond } from "../../../runtime/offline-model/respond.ts";
import { sum } from "../../../support/basics.ts";
import { readVersioned, writeVersioned } from "../../../support/json-files.ts";
import { masked } from "../../../support/secrets.ts";
import { countTokens } from "../../../support/tokens.ts";
import { digest } from "../../../support/values.ts";
import type { Purse } from "./purse.ts";

const CACHE_VERSION = 1;
const OWNER_ONLY = 0o600;
/** What a real model is expected to write, where the caller sets no limit. */
const USUAL_ANSWER_TOKENS = 2000;
const HAND_OVER =
  "Summarize this conversation for the assistant that will take it over: the progress, the decisions, " +
  "the constraints, what is left to do, and the names and references that it will need.";
const ANSWER = "Answer the user's question from this conversation alone, in a sentence.";

const count = z.number();
const cachedShape = z.object({
  text: z.string(),
  stopReason: z.enum(["stop", "length"]),
  usage: z.object({ input: count, output: count, cacheRead: count, cacheWrite: count, total: count }),
});

export interface SummarizerTerms {
  setup: Setup;
  /** Of the conversation. A call to another model has that model's price, where the config gives one. */
  pricing: Pricing;
  cacheDir: string;
  purse: Purse;
}

type Answered = Completion & { usage: Usage };

const quoted = (items: HistoryItem[]): string =>
  `<conversation>\n${items.map((item) => `[${itemRole(item)}]\n${itemText(item)}`).join("\n\n")}\n</conversation>`;

const inputTokensOf = (request: LlmRequest): number =>
  countTokens(systemPromptOf(request)) +
  sum(request.messages, ({ role, content }) => (role === "system" ? 0 : countTokens(content)));

function offlineAnswer(request: LlmRequest): string {
  const input = request.messages.flatMap(({ role, content }) => (role === "system" ? [] : messageItem(role, content)));
  return itemText(respond({ instructions: systemPromptOf(request), input }, false));
}

/** Every model call of an evaluation. A real model's answers are kept by their input, so that none is paid for twice. */
export class Summarizer {
  /** What the set-up would pay for its summaries, whether or not they were cached here. */
  bill = { calls: 0, tokens: NO_TOKENS, cost: 0 };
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
    const request: LlmRequest = { systemPrompt: HAND_OVER, messages: [{ role: "user", content: quoted(items) }] };
    const { text, usage } = this.isReal ? await this.#answer(request, setup, live, offline) : { text: offline() };
    this.#charge({ ...NO_TOKENS, ...sent, output: usage?.output ?? countTokens(text) }, setup);
    return text;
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

    const { purse, cacheDir } = this.#terms;
    const { modelSource, baseUrl, provider, model } = setup;
    const { maxTokens, temperature, reasoning, responseFormat } = request;
    const settings = { modelSource, baseUrl, provider, model, maxTokens, temperature, reasoning, responseFormat };
    const file = join(cacheDir, `${digest([settings, completionKey(request)])}.json`);
    const cached = readCached(file);
    if (cached) return cached;

    const input = inputTokensOf(request);
    const expected = { ...NO_TOKENS, input, output: Math.min(maxTokens ?? Infinity, USUAL_ANSWER_TOKENS, input) };
    try {
      const answered = await purse.pay(expected, setup, async () => {
        const completion = await live.complete(request, setup);
        return masked({ ...completion, usage: completion.usage ?? counted(completion.text).usage });
      });
      if (!answered) return counted(offline());
      await mkdir(cacheDir, { recursive: true, mode: 0o700 });
      await writeVersioned(file, CACHE_VERSION, answered, OWNER_ONLY);
      return answered;
    } catch (error) {
      if (!request.signal?.aborted) this.failure ??= error;
      throw error;
    }
  }
}

/** One that is missing, damaged or from a later release is asked for again. */
function readCached(file: string): Answered | undefined {
  try {
    return readVersioned(file, CACHE_VERSION, cachedShape, "JSON");
  } catch {
    return undefined;
  }
}
