import type { AgentMessage } from "../../../domain/engine/messages.ts";
import { CODEX_REPORTED_SHARE } from "../../../domain/projection/limits.ts";
import {
  contentsAfter,
  planProjection,
  type BoundThread,
  type Projection,
  type ProjectionRequest,
} from "../../../domain/projection/plan.ts";
import { itemText } from "../../../domain/requests/items.ts";
import type { NativeCompaction } from "../../../domain/turn/outcome.ts";
import type { OpenedThread, PreparedTurn } from "../../../domain/turn/prepared.ts";
import { toolFingerprint } from "../../../runtime/harness/codex/tools.ts";
import { asCodexCalls, asOpenClawMirrors } from "../../../runtime/harness/codex/wrapped-tools.ts";
import { NOTHING_TO_COMPACT, type TurnIo } from "../../../runtime/harness/harness.ts";
import { sizeOf, type ModelledRequest } from "../measure/meter.ts";
import { tokensOf, type Part } from "../measure/parts.ts";
import {
  BLOCK_TOKENS,
  CodexThread,
  COMMAND_HEADER_TOKENS,
  COMPACTION_PROMPT_TOKENS,
  OWN_TOKENS,
  SUMMARY_PREAMBLE_TOKENS,
  threadTermsOf,
  TOOL_TOKENS,
} from "./codex-thread.ts";
import { ModelledHarness, type Exchange } from "./modelled-harness.ts";

const SHELLS = ["exec_command", "bash"];
/** On a gateway, Codex's tools and OpenClaw's together. */
const TOOLS_SHARE_OF_FIXED = 0.38;
const JSON_FRAME_TOKENS = 32;
const COMMAND_HEADER = /^(?:Chunk ID|Wall time):/;
const DETAILS = { backend: "codex-app-server", ownsCompaction: true };

const plus = (part: Part, tokens: number): Part => ({ ...part, tokens: part.tokens + tokens });

const enlarged = ({ answer, sequel }: Exchange, scale: number): Exchange => ({
  answer,
  sequel: sequel.map((part) => plus(part, Math.round(part.tokens * (scale - 1)))),
});

/** OpenClaw writes a projected call and its result as JSON. */
function withToolsAsJson(prompt: Part): Part {
  const passages = prompt.passages.map((passage) => {
    const isTools = passage.text.startsWith("tool ");
    return isTools ? { ...passage, tokens: passage.tokens + JSON_FRAME_TOKENS } : passage;
  });
  return { ...prompt, passages, tokens: prompt.tokens + tokensOf(passages) - tokensOf(prompt.passages) };
}

function withCommandHeaders({ answer, sequel }: Exchange): Exchange {
  const commands = answer.flatMap(({ item }) =>
    item.type === "function_call" && SHELLS.includes(item.name) ? [item.call_id] : [],
  );
  const isOutput = ({ item }: Part): boolean =>
    item.type === "function_call_output" &&
    commands.includes(item.call_id ?? "") &&
    !COMMAND_HEADER.test(itemText(item));
  return { answer, sequel: sequel.map((part) => (isOutput(part) ? plus(part, COMMAND_HEADER_TOKENS) : part)) };
}

/** The Codex runtime, without Codex. */
export class CodexModel extends ModelledHarness {
  readonly #terms = threadTermsOf(this.host.store.setup, this.host.gateway?.modelWindow);
  #thread = new CodexThread(this.#terms, this.host.maker);
  #bound: BoundThread = { unusable: "the first turn" };
  #tools = "";
  #resets = 0;
  #hasOverflowed = false;
  /** By source, the instructions that the thread has. Codex adds a block only when it has changed. */
  readonly #blocks = new Map<string, string>();

  protected plan(request: ProjectionRequest): Projection {
    const { number, resets = 0 } = this.host.store.state.transcript;
    if (number - 1 + resets !== this.#resets) this.#bound = { unusable: "the session was started over" };
    this.#resets = number - 1 + resets;
    return planProjection(this.#hasOverflowed ? { ...request, roomInThread: 0 } : request, this.#bound);
  }

  async openThread({ projection: { newThread }, tools }: PreparedTurn): Promise<OpenedThread> {
    const earlier = this.#tools;
    this.#tools = toolFingerprint(tools, "searchable");
    if (newThread !== undefined) return { action: "started", reason: newThread };
    if (earlier === this.#tools) return { action: "continued" };
    this.#bound = { unusable: "the tool catalog changed" };
    return { action: "unusable", reason: this.#bound.unusable };
  }

  protected async converse(turn: PreparedTurn, io: TurnIo, recorded: AgentMessage[]): Promise<AgentMessage[]> {
    const { maker, store, gateway } = this.host;
    const { newThread, items, contents } = turn.projection;
    const left = newThread === undefined ? [] : this.#startThread(newThread);

    this.#add(items.map((item) => maker.of(item)));
    await this.#makeRoom(turn, io);
    const prompt = maker.ofText("user", turn.promptText);
    this.#add([gateway && this.mode === "thread-bootstrap" ? withToolsAsJson(prompt) : prompt]);
    this.noteRebuilt(left, this.#thread.parts);

    const { threadScale } = gateway ?? {};
    const exchanges = this.exchangesOf(recorded.map(asCodexCalls)).map((each) =>
      threadScale ? enlarged(each, threadScale) : withCommandHeaders(each),
    );
    this.#hasOverflowed = false;
    for (const [index, exchange] of exchanges.entries()) {
      if (index > 0) await this.#makeRoom(turn, io);
      const request = this.#request();
      this.#hasOverflowed ||= sizeOf(request) > this.#terms.window;
      await this.send(request, exchange);
      this.#thread.answered(sizeOf(request), exchange.answer);
      this.#add(exchange.sequel);
    }

    const messages = store.policy.wrapsToolResults
      ? recorded.map((message) => asOpenClawMirrors(message, store.workspace))
      : recorded;
    // A turn that really failed so near the window lacks the result that took it over.
    this.#hasOverflowed ||=
      this.next?.status === "failed" && sizeOf(this.#request()) > this.#terms.window * CODEX_REPORTED_SHARE;
    if (this.#hasOverflowed) this.overflows += 1;
    this.#bound = { contents: contentsAfter(contents, [io.userMessage, ...messages]) };
    return messages;
  }

  async compact(): Promise<NativeCompaction> {
    const { maker, judge, summarizer, gateway } = this.host;
    const request = this.#request();
    const before = request.parts;
    if (before.length === 0) return NOTHING_TO_COMPACT;
    // The hosted service is sent the thread as it is. A local request has no tools, and so shares no cache with the turns.
    const { isHosted } = this.#terms;
    const ownTokens =
      request.ownTokens - (gateway ? request.ownTokens * TOOLS_SHARE_OF_FIXED : TOOL_TOKENS) + COMPACTION_PROMPT_TOKENS;
    const isCached = isHosted || gateway !== undefined;
    const { cacheRead, fresh: input } = !isCached
      ? { cacheRead: 0, fresh: ownTokens + tokensOf(before) }
      : this.meter.read(isHosted ? request : { ownTokens, parts: before, kind: "compaction" });
    const items = before.map(({ item }) => item);
    const summary = await summarizer.forThread(items, { input, cacheRead }, this.live);

    this.#thread.compact(plus(maker.ofText("summary", summary), isHosted ? 0 : SUMMARY_PREAMBLE_TOKENS));
    // Codex writes its own context anew before the last prompt, so after it nothing begins as it did.
    const isInFront = gateway && before.filter(({ role }) => role === "user").length === 1;
    if (isInFront) {
      const instructions = before.filter(({ role }) => role === "instructions");
      this.#thread.parts.unshift(...instructions, maker.ofText("instructions", ""));
    } else {
      this.#blocks.clear();
      this.meter.forgetTurns();
    }
    const { parts: after } = this.#thread;
    judge.noteCompaction(before, after, "Codex's compaction dropped it");
    const change = { before: items, after: after.map(({ item }) => item), summary };
    return { ok: true, compacted: true, details: DETAILS, change };
  }

  #request(): ModelledRequest {
    return { ownTokens: this.host.gateway?.fixedTokens ?? OWN_TOKENS, parts: [...this.#thread.parts] };
  }

  /** Returns what the old one held. */
  #startThread(reason: string): Part[] {
    const { parts } = this.#thread;
    this.#thread = new CodexThread(this.#terms, this.host.maker);
    this.#blocks.clear();
    this.meter.changeKey();
    this.host.judge.noteNewThread(reason);
    return parts;
  }

  #add(parts: Part[]): void {
    const shortened = this.#thread.add(parts);
    const loss = { step: "model-turn", cause: "Codex cut the middle out of a long tool result" } as const;
    this.host.judge.noteLoss(shortened, this.#thread.parts, () => loss);
  }

  /** Compacts a thread that is full, and sees to it that it has the turn's instructions. */
  async #makeRoom({ instructions }: PreparedTurn, io: TurnIo): Promise<void> {
    const { recorder, maker } = this.host;
    if (this.#thread.isFull) {
      await io.onCompaction("started");
      await recorder.record("native-compaction", { trigger: "auto" }, () => this.compact());
      await io.onCompaction("completed");
    }
    for (const { source, text } of instructions) {
      if (source === "runtime" || this.#blocks.get(source) === text) continue;
      this.#blocks.set(source, text);
      this.#add([plus(maker.ofText("instructions", text), BLOCK_TOKENS)]);
    }
  }
}
