import type { AgentMessage } from "../../../domain/engine/messages.ts";
import {
  contentsAfter,
  planProjection,
  type BoundThread,
  type Projection,
  type ProjectionRequest,
} from "../../../domain/projection/plan.ts";
import type { NativeCompaction } from "../../../domain/turn/outcome.ts";
import type { OpenedThread, PreparedTurn } from "../../../domain/turn/prepared.ts";
import { toolFingerprint } from "../../../runtime/harness/codex/tools.ts";
import { asOpenClawMirrors } from "../../../runtime/harness/codex/wrapped-tools.ts";
import { NOTHING_TO_COMPACT, type TurnIo } from "../../../runtime/harness/harness.ts";
import { sizeOf, type ModelledRequest } from "../measure/meter.ts";
import type { Part } from "../measure/parts.ts";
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
const DETAILS = { backend: "codex-app-server", ownsCompaction: true };

const plus = (part: Part, tokens: number): Part => ({ ...part, tokens: part.tokens + tokens });

function withCommandHeaders({ answer, sequel }: Exchange): Exchange {
  const commands = answer.flatMap(({ item }) =>
    item.type === "function_call" && SHELLS.includes(item.name) ? [item.call_id] : [],
  );
  const isOutput = ({ item }: Part): boolean =>
    item.type === "function_call_output" && commands.includes(item.call_id ?? "");
  return { answer, sequel: sequel.map((part) => (isOutput(part) ? plus(part, COMMAND_HEADER_TOKENS) : part)) };
}

/** The Codex runtime, without Codex. */
export class CodexModel extends ModelledHarness {
  readonly #terms = threadTermsOf(this.host.store.setup);
  #thread = new CodexThread(this.#terms, this.host.maker);
  #bound: BoundThread = { unusable: "the first turn" };
  #tools = "";
  #resets = 0;
  /** By source, the instructions that the thread has. Codex adds a block only when it has changed. */
  readonly #blocks = new Map<string, string>();

  protected plan(request: ProjectionRequest): Projection {
    const { number, resets = 0 } = this.host.store.state.transcript;
    if (number - 1 + resets !== this.#resets) this.#bound = { unusable: "the session was started over" };
    this.#resets = number - 1 + resets;
    return planProjection(request, this.#bound);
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
    const { maker, store } = this.host;
    const { newThread, items, contents } = turn.projection;
    const left = newThread === undefined ? [] : this.#startThread(newThread);

    this.#add(items.map((item) => maker.of(item)));
    await this.#makeRoom(turn, io);
    this.#add([maker.ofText("user", turn.promptText)]);
    this.noteRebuilt(left, this.#thread.parts);

    for (const [index, exchange] of this.exchangesOf(recorded).map(withCommandHeaders).entries()) {
      if (index > 0) await this.#makeRoom(turn, io);
      const request = this.#request();
      if (sizeOf(request) > this.#terms.window) this.overflows += 1;
      await this.send(request, exchange);
      this.#thread.answered(sizeOf(request), exchange.answer);
      this.#add(exchange.sequel);
    }

    const messages = store.policy.wrapsToolResults
      ? recorded.map((message) => asOpenClawMirrors(message, store.workspace))
      : recorded;
    this.#bound = { contents: contentsAfter(contents, [io.userMessage, ...messages]) };
    return messages;
  }

  async compact(): Promise<NativeCompaction> {
    const { maker, judge, summarizer } = this.host;
    const request = this.#request();
    const before = request.parts;
    if (before.length === 0) return NOTHING_TO_COMPACT;
    // The hosted service is sent the thread as it is. A local request has no tools, and so misses the cache.
    const { isHosted } = this.#terms;
    const cacheRead = isHosted ? this.meter.cachedOf(request) : 0;
    const input = sizeOf(request) - (isHosted ? cacheRead : TOOL_TOKENS - COMPACTION_PROMPT_TOKENS);
    const items = before.map(({ item }) => item);
    const summary = await summarizer.forThread(items, { input, cacheRead }, this.live);

    this.#thread.compact(plus(maker.ofText("summary", summary), isHosted ? 0 : SUMMARY_PREAMBLE_TOKENS));
    this.#blocks.clear();
    // Codex moves its own context to the end, so next to nothing begins as it did.
    this.meter.forgetCache();
    const { parts: after } = this.#thread;
    judge.noteCompaction(before, after, "Codex's compaction dropped it");
    const change = { before: items, after: after.map(({ item }) => item), summary };
    return { ok: true, compacted: true, details: DETAILS, change };
  }

  #request(): ModelledRequest {
    return { ownTokens: OWN_TOKENS, parts: [...this.#thread.parts] };
  }

  /** Returns what the old one held. */
  #startThread(reason: string): Part[] {
    const { parts } = this.#thread;
    this.#thread = new CodexThread(this.#terms, this.host.maker);
    this.#blocks.clear();
    // It has a prompt-cache key of its own.
    this.meter.forgetCache();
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
