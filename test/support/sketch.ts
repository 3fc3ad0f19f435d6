import { conversationOf } from "../../src/lifecycle/analysis/conversation/conversation.ts";
import { reportOn } from "../../src/lifecycle/analysis/examination.ts";
import { queries, type QueryName } from "../../src/lifecycle/analysis/queries.ts";
import { segmentsOf, tokensOf } from "../../src/lifecycle/analysis/requests/segments.ts";
import { DURABLE_TRANSCRIPT } from "../../src/lifecycle/domain/engine/capabilities.ts";
import type { AssembleResult } from "../../src/lifecycle/domain/engine/contract.ts";
import { fullTextOf, textOf, type AgentMessage } from "../../src/lifecycle/domain/engine/messages.ts";
import { planProjection } from "../../src/lifecycle/domain/projection/plan.ts";
import { toUsage, type ModelRequest } from "../../src/lifecycle/domain/requests/responses.ts";
import { DEFAULT_SETUP, type TurnSetup } from "../../src/lifecycle/domain/settings/setup.ts";
import type { Need } from "../../src/lifecycle/domain/source.ts";
import type { SpanInput, SpanKind } from "../../src/lifecycle/domain/spans.ts";
import type { Registration } from "../../src/lifecycle/domain/turn/registration.ts";
import { sum } from "../../src/lifecycle/support/basics.ts";
import { countTokens } from "../../src/lifecycle/support/tokens.ts";
import { MemorySource, type Draft, type Drafts } from "./memory-source.ts";
import { assistant, summary as summaryOf, user } from "./messages.ts";
import { RUNTIME_INSTRUCTIONS, SketchThread } from "./sketch-thread.ts";

/** How a turn differs from a sound one. */
export interface TurnOptions {
  /** The projection is `structured` unless this says otherwise. */
  setup?: Partial<TurnSetup>;
  /** Returns the messages, or any fields of an assembly. */
  assemble?(messages: any[], at: { prompt?: string; turn: number }): object[] | Partial<AssembleResult>;
  /** The names of the plugin's tools. */
  tools?: string[];
  /** What the plugin's `before_prompt_build` returns. */
  hook?: { prependContext?: string; systemPrompt?: string; toolsAllow?: string[] };
  /** Codex no longer has the thread. */
  threadLost?: boolean;
  /** Codex first compacts its thread by itself, into this summary. */
  autoCompact?: string;
  /** Changes what Codex sends to the model. */
  request?(body: ModelRequest): ModelRequest | undefined;
  /** The provider's counts. By default, the input is what the request counts. */
  usage?: { input?: number; cached?: number };
  contextWindow?: number;
  reply?: string | object[];
  /** `unsent` stops before the model, as a dry run does. */
  ends?: "completed" | "failed" | "unsent";
  /** Changes the steps of a kind, as in `{ assemble: { error: "no index" } }`. `false` leaves them out. */
  steps?: { [Kind in SpanKind]?: Partial<Draft> | false };
}

export interface CompactOptions extends TurnOptions {
  /** What the engine puts in place of all but the last exchange. */
  summary?: string;
  /** The engine changes nothing, and returns this. */
  returns?: object;
  /** The engine leaves it to Codex. */
  delegates?: boolean;
}

/** Its `TurnOptions` hold for every turn. */
export interface SketchOptions extends TurnOptions {
  /** Imported before the first turn. */
  history?: object[];
  info?: object;
  methods?: string[];
  manifest?: Partial<SpanInput<"load-plugin">>;
  registration?: Partial<Registration>;
  lacks?: Need[];
}

const ID = "fixture";
const METHODS = ["bootstrap", "maintain", "assemble", "commitTurn", "ingest", "compact"];
const SUMMARY = "They reviewed some services.";
const { runtime, compaction, modelSource, model } = DEFAULT_SETUP;
const SETUP = { engine: ID, projection: "structured", tokenBudget: 200_000, runtime, compaction, modelSource, model };
const MAINTAIN: Draft = { kind: "maintain", output: { changed: false } };

/** The request for a summary. Only its usage is sketched. */
const summaryRequest = (purpose: "llm" | "compaction"): Draft => ({
  kind: "request",
  input: { purpose },
  output: { usage: toUsage({ input: 70, output: 5 }) },
});

/**
 * A conversation in memory, as a sound plugin on Codex would have recorded it. A test names only what differs:
 *
 *     sketch({ history: chat(2) }).turn().turn("Again?", { assemble: (messages) => messages.slice(0, 2) })
 */
export const sketch = (options: SketchOptions = {}) => new Sketch(options);

export class Sketch {
  readonly source: MemorySource;
  readonly #options: SketchOptions;
  readonly #engine: Draft;
  #history: AgentMessage[];
  #summarized?: { text: string; count: number };
  #thread?: SketchThread;
  #counts = { turns: 0, threads: 0, resets: 0 };

  constructor(options: SketchOptions) {
    const { history = [], info, methods = METHODS, manifest, registration, hook, lacks } = options;
    this.source = new MemorySource(lacks);
    this.#options = options;
    this.#history = history as AgentMessage[];
    const own = { id: ID, name: "Fixture", ownsCompaction: true, transcriptSemantics: DURABLE_TRANSCRIPT };
    this.#engine = { kind: "engine", output: { info: { ...own, ...info }, methods } };

    this.#add(options, {
      kind: "load-plugin",
      input: { id: ID, entry: "index.ts", hasConfigSchema: true, ...manifest },
      output: { engineIds: [ID], hooks: hook ? ["before_prompt_build"] : [], commands: [], ...registration },
    });
    this.add(this.#engine);
    const imported = { messageCount: history.length, warnings: [] };
    const children: Drafts = [{ kind: "read-mirror", output: { hadSessionFile: true, messages: history } }];
    if (history.length > 0) this.add({ kind: "import", input: { file: "history.jsonl" }, output: imported, children });
  }

  get conversation() {
    return conversationOf(this.source);
  }

  query(name: QueryName, args?: object): any {
    return (queries[name] as any)(this.conversation, args);
  }

  report(pins: string[] = []) {
    return reportOn(this.conversation, { pins });
  }

  /** Any other entry, step by step. */
  add(root: Draft) {
    this.source.add(root);
    return this;
  }

  /** By default, "Question 1" is answered with "Answer 1.", and so on. */
  turn(prompt = `Question ${this.#counts.turns + 1}`, own: TurnOptions = {}) {
    const options = this.#with(own);
    const { setup, ends = "completed" } = options;
    const turn = ++this.#counts.turns;
    const opening = this.#opening();
    const { steps, prepared } = this.#prepare(prompt, options);
    const sent = ends === "unsent" ? undefined : this.#send(prompt, prepared, options);
    const output = sent?.result ?? { status: "interrupted", reply: "" };
    const children = [...opening, ...steps, ...(sent?.steps ?? [])];
    return this.#add(options, { kind: "turn", input: { prompt, setup }, output, children }, turn);
  }

  turns(count: number, options?: TurnOptions) {
    for (let made = 0; made < count; made += 1) this.turn(undefined, options);
    return this;
  }

  /** `/compact`, by the engine and then by Codex. */
  compact(own: CompactOptions = {}) {
    const options = this.#with(own);
    const { summary = SUMMARY, returns, delegates, setup } = options;
    const summarizes = !returns && !delegates;
    if (summarizes) this.#summarized = { text: summary, count: this.#history.length - 2 };
    const native = this.#compactThread({ trigger: "manual", delegated: delegates });
    const { ok, compacted, reason } = native.output as any;
    const output = returns ?? (delegates ? { ok, compacted, reason } : { ok: true, compacted: true });
    const llm: Draft = { kind: "llm", output: { text: summary }, children: [summaryRequest("llm")] };
    const compact: Draft = {
      kind: "compact",
      input: { force: true, tokenBudget: setup.tokenBudget },
      output,
      children: [summarizes && llm, delegates && native],
    };
    const around = [compact, summarizes && MAINTAIN, this.#assemble(options), !delegates && native];
    const children = [...this.#opening(), ...around];
    return this.#add(options, { kind: "compaction", input: { setup }, output, children });
  }

  /** `/compact`, by Codex alone. */
  compactThread(summary = SUMMARY) {
    const native = this.#compactThread({ trigger: "manual" }, summary);
    const { ok, compacted, reason } = native.output as any;
    const input = { setup: { ...this.#with({}).setup, compaction: "native-only" } };
    return this.add({ kind: "compaction", input, output: { ok, compacted, reason }, children: [this.#engine, native] });
  }

  /** `/new`. */
  startOver() {
    [this.#history, this.#summarized, this.#thread] = [[], undefined, undefined];
    this.#counts.resets += 1;
    return this.add({ kind: "command", input: { text: "/new" }, output: { text: "A new conversation." } });
  }

  #with<Options extends TurnOptions>(own: Options) {
    const { setup, steps } = this.#options;
    const merged = { setup: { ...SETUP, ...setup, ...own.setup } as TurnSetup, steps: { ...steps, ...own.steps } };
    return { ...this.#options, ...own, ...merged };
  }

  #add({ steps = {} }: TurnOptions, root: Draft, turn?: number) {
    const changed = (draft: Drafts[number]) => {
      if (!draft || steps[draft.kind] === false) return undefined;
      return { ...draft, children: draft.children?.map(changed), ...steps[draft.kind] };
    };
    this.source.add(changed(root), turn);
    return this;
  }

  #opening(): Drafts {
    const messages = this.#history;
    const hadSessionFile = messages.length > 0;
    const sessionFile = `session-${this.#counts.resets}.jsonl`;
    return [
      this.#engine,
      { kind: "read-mirror", input: { sessionFile }, output: { hadSessionFile, messages } },
      hadSessionFile && { kind: "bootstrap", output: { bootstrapped: true, importedMessages: messages.length } },
      hadSessionFile && MAINTAIN,
    ];
  }

  #assemble({ assemble }: TurnOptions, prompt?: string): Draft {
    const { text, count } = this.#summarized ?? {};
    const sound = text ? [summaryOf(text), ...this.#history.slice(count)] : this.#history;
    const own = assemble?.(sound, { prompt, turn: this.#counts.turns });
    const { messages = sound, ...rest }: any = Array.isArray(own) ? { messages: own } : (own ?? {});
    const estimatedTokens = sum(messages, (message: AgentMessage) => countTokens(fullTextOf(message)));
    return { kind: "assemble", input: { messages: this.#history }, output: { messages, estimatedTokens, ...rest } };
  }

  #prepare(prompt: string, options: TurnOptions & { setup: TurnSetup }) {
    const { setup, hook, threadLost, tools: names = [], steps: changes } = options;
    const tools = names.map((name) => ({ name, description: `Does ${name}`, parameters: { type: "object" } }));
    const assemble = this.#assemble(options, prompt);
    const assembly = (changes?.assemble as Draft)?.error ? undefined : (assemble.output as AssembleResult);

    const settings = { engineId: ID, requested: setup.projection, tokenBudget: setup.tokenBudget };
    const unusable = threadLost ? "Codex no longer has the thread" : "the first turn";
    const bound = this.#thread && !threadLost ? { contents: this.#thread.contents } : { unusable };
    const projection = planProjection({ ...settings, prompt, history: this.#history, assembly }, bound);

    const addition = hook?.systemPrompt
      ? { source: "hook-replace", text: hook.systemPrompt }
      : { source: "engine", text: assembly?.systemPromptAddition };
    const built = {
      promptText: [hook?.prependContext, projection.promptText].filter(Boolean).join("\n\n"),
      instructions: [{ source: "runtime", text: RUNTIME_INSTRUCTIONS }, addition].filter(({ text }) => text),
      tools: tools.filter(({ name }) => hook?.toolsAllow?.includes(name) ?? true),
    };
    const hooks: Drafts = [hook && { kind: "hook", input: { name: "before_prompt_build", plugin: ID }, output: hook }];
    const steps: Drafts = [
      { kind: "tools", output: tools },
      assemble,
      threadLost && { kind: "thread", output: { action: "unusable", reason: unusable } },
      { kind: "project", input: settings, output: projection },
      { kind: "before_prompt_build", input: { prompt: projection.promptText }, output: built, children: hooks },
    ];
    return { steps, prepared: { ...built, projection } };
  }

  #send(prompt: string, prepared, options: TurnOptions) {
    const { reply = `Answer ${this.#counts.turns}.`, ends: status = "completed", autoCompact, contextWindow } = options;
    const { newThread } = prepared.projection;
    if (newThread) this.#thread = new SketchThread(`thread-${++this.#counts.threads}`);
    const thread = this.#thread!;
    const opened = { action: newThread ? "started" : "continued", threadId: thread.id, reason: newThread };
    const compacted = autoCompact !== undefined && this.#compactThread({ trigger: "auto" }, autoCompact);

    const whole = thread.request(prepared);
    const body = options.request ? options.request(whole) : whole;
    const usage = toUsage({ input: sum(segmentsOf(body ?? whole), tokensOf), output: 5, ...options.usage });
    const error = status === "failed" ? "The model is down" : undefined;
    const request: Draft = { kind: "request", input: { purpose: "turn", body }, output: { usage }, error };

    const replies = (error ? [] : typeof reply === "string" ? [assistant(reply)] : reply) as AgentMessage[];
    const messages = [user(prompt), ...replies];
    thread.answer(messages[0], replies);
    this.#history = [...this.#history, ...messages];
    const text = replies.slice(-1).map(textOf).join("");
    const steps: Drafts = [
      { kind: "thread", input: { newThread }, output: opened },
      {
        kind: "model-turn",
        input: { promptText: prepared.promptText },
        output: { status, error, messages: replies, contextWindow },
        children: [compacted, request],
      },
      !error && { kind: "chat", input: { via: "final", text } },
      { kind: "mirror", input: { messages }, output: { messageCount: messages.length } },
      !error && { kind: "commitTurn", input: { messages }, output: { status: "committed" } },
      !error && MAINTAIN,
    ];
    return { steps, result: { status, reply: text, threadId: thread.id, error } };
  }

  #compactThread(input: SpanInput<"native-compaction">, summary = SUMMARY): Draft {
    const output = this.#thread?.compact(summary) ?? { ok: true, compacted: false, reason: "there is no thread" };
    return { kind: "native-compaction", input, output, children: [output.compacted && summaryRequest("compaction")] };
  }
}
