import { quoteConversation, userMessageOf, type AgentMessage } from "../../../domain/engine/messages.ts";
import { flushThreshold, LEAST_REAL_WINDOW, withinResultCap, type KeptTail } from "../../../domain/pressure.ts";
import { NO_TOKENS } from "../../../domain/pricing.ts";
import { DEFAULT_CONTEXT_WINDOW } from "../../../domain/projection/limits.ts";
import type { Projection, ProjectionRequest } from "../../../domain/projection/plan.ts";
import { itemText } from "../../../domain/requests/items.ts";
import { configuredWindowOf } from "../../../domain/settings/providers.ts";
import type { NativeCompaction } from "../../../domain/turn/outcome.ts";
import type { OpenedThread, PreparedTurn } from "../../../domain/turn/prepared.ts";
import { compactTranscript, SUMMARIZE } from "../../../runtime/harness/builtin/compaction.ts";
import type { TurnIo } from "../../../runtime/harness/harness.ts";
import { withDeadline } from "../../../support/async.ts";
import { countTokens } from "../../../support/tokens.ts";
import { sizeOf, type ModelledRequest } from "../measure/meter.ts";
import { tokensOf, type Part } from "../measure/parts.ts";
import { ModelledHarness } from "./modelled-harness.ts";
import { Pruner } from "./pruner.ts";

const FLUSH_SHARE_OF_FIXED = 0.6;

/** The built-in runtime, which keeps no thread: each request is the assembly, and then the turn so far. */
export class BuiltinModel extends ModelledHarness {
  /** Of the last request, with its answer. */
  #held: Part[] = [];
  /** It flushes once between two compactions. */
  #hasFlushed = false;
  #lastTurnAt = Infinity;
  readonly #pruner = new Pruner(this.host.maker);

  protected plan(request: ProjectionRequest): Projection {
    return this.live.project(request);
  }

  async openThread(): Promise<OpenedThread> {
    return { action: "none", reason: "the built-in runtime keeps no thread" };
  }

  protected async converse(first: PreparedTurn, io: TurnIo, whole: AgentMessage[]): Promise<AgentMessage[]> {
    const { setup, policy } = this.host.store;
    const window = setup.tokenBudget ?? configuredWindowOf(setup) ?? DEFAULT_CONTEXT_WINDOW;
    const isPressed = policy.feelsPressure && window >= LEAST_REAL_WINDOW;
    const recorded = whole.map((message) =>
      isPressed && message.role === "toolResult" ? withinResultCap(message, window) : message,
    );
    const soFar: Part[] = [];
    let turn = first;
    const { prunesAfterMs = Infinity } = setup.upkeep ?? {};
    if (this.meter.now - this.#lastTurnAt >= prunesAfterMs) this.#pruner.pruneIn(this.#held, window);
    this.#lastTurnAt = this.meter.now;
    for (const exchange of this.exchangesOf(recorded)) {
      let request = await this.#request(turn, io, soFar);
      const rebuilt = sizeOf(request) > window && (await io.onOverflow());
      if (rebuilt) request = await this.#request((turn = rebuilt), io, soFar);
      if (sizeOf(request) > window) this.overflows += 1;
      this.noteRebuilt(this.#pruner.applyTo(this.#held), request.parts);
      await this.send(request, exchange);
      soFar.push(...exchange.answer, ...exchange.sequel);
      this.#held = [...request.parts, ...exchange.answer, ...exchange.sequel];
    }
    if (isPressed) this.#flushIfDue(turn, soFar, window);
    return recorded;
  }

  /** A memory flush is a run of its own, with the first assembly, a few of the tools and a cache of its own. */
  #flushIfDue({ projection }: PreparedTurn, soFar: Part[], window: number): void {
    const { gateway, store, maker, summarizer } = this.host;
    if (!gateway || store.setup.upkeep?.flushesMemory === false) return;
    const isDue = gateway.fixedTokens + tokensOf(this.#held) >= flushThreshold(window);
    if (isDue && !this.#hasFlushed) {
      const parts = [...projection.items.map((item) => maker.of(item)), ...soFar];
      const { cacheRead, fresh } = this.meter.read({
        ownTokens: gateway.fixedTokens * FLUSH_SHARE_OF_FIXED + this.additionTokens,
        parts,
        kind: "flush",
      });
      summarizer.noteFlush({ ...NO_TOKENS, cacheRead, cacheWrite: fresh });
    }
    this.#hasFlushed = isDue;
  }

  async compact({ tail }: { tail?: KeptTail }): Promise<NativeCompaction> {
    const { store, summarizer, maker, judge } = this.host;
    const compaction = await compactTranscript(store.mirror, tail, async (older) => {
      const messages = [{ role: "user" as const, content: quoteConversation(older) }];
      const signal = withDeadline(store.setup.compactionTimeoutSeconds);
      return (await summarizer.forEngine({ systemPrompt: SUMMARIZE, messages, signal }, store.setup, this.live)).text;
    });
    if (!compaction.change) return compaction;
    const after = compaction.change.after.map((item) => maker.of(item));
    judge.noteCompaction(this.#held, after, "The runtime's compaction dropped it");
    this.#held = after;
    return compaction;
  }

  #pruned(parts: Part[]): Part[] {
    const pruned = this.#pruner.applyTo(parts);
    if (pruned !== parts)
      this.host.judge.noteLoss(parts, pruned, () => ({
        step: "model-turn",
        cause: "OpenClaw pruned an old tool result",
      }));
    return pruned;
  }

  async #request(turn: PreparedTurn, io: TurnIo, soFar: Part[]): Promise<ModelledRequest> {
    const { maker, gateway } = this.host;
    const { projection, promptText, instructions, tools } = turn;
    // The engine is told only how much room these take.
    const pending = [promptText, ...soFar.map(({ item }) => itemText(item))].map((text) => userMessageOf(text));
    const history = (await io.beforeModelCall(pending)) ?? projection.items;
    return {
      ownTokens:
        gateway?.fixedTokens ?? countTokens(JSON.stringify(tools.map((tool) => ({ type: "function", ...tool })))),
      parts: [
        maker.ofText("instructions", instructions.map(({ text }) => text).join("\n\n")),
        ...this.#pruned(history.map((item) => maker.of(item))),
        maker.ofText("user", promptText),
        ...soFar,
      ],
    };
  }
}
