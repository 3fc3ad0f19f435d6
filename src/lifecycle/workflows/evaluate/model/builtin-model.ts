import { quoteConversation, userMessageOf, type AgentMessage } from "../../../domain/engine/messages.ts";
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
import type { Part } from "../measure/parts.ts";
import { ModelledHarness } from "./modelled-harness.ts";

/** The built-in runtime, which keeps no thread: each request is the assembly, and then the turn so far. */
export class BuiltinModel extends ModelledHarness {
  /** Of the last request, with its answer. */
  #held: Part[] = [];

  protected plan(request: ProjectionRequest): Projection {
    return this.live.project(request);
  }

  async openThread(): Promise<OpenedThread> {
    return { action: "none", reason: "the built-in runtime keeps no thread" };
  }

  protected async converse(first: PreparedTurn, io: TurnIo, recorded: AgentMessage[]): Promise<AgentMessage[]> {
    const { setup } = this.host.store;
    const window = setup.tokenBudget ?? configuredWindowOf(setup) ?? DEFAULT_CONTEXT_WINDOW;
    const soFar: Part[] = [];
    let turn = first;
    for (const exchange of this.exchangesOf(recorded)) {
      let request = await this.#request(turn, io, soFar);
      const rebuilt = sizeOf(request) > window && (await io.onOverflow());
      if (rebuilt) request = await this.#request((turn = rebuilt), io, soFar);
      if (sizeOf(request) > window) this.overflows += 1;
      this.noteRebuilt(this.#held, request.parts);
      await this.send(request, exchange);
      soFar.push(...exchange.answer, ...exchange.sequel);
      this.#held = [...request.parts, ...exchange.answer, ...exchange.sequel];
    }
    return recorded;
  }

  async compact(): Promise<NativeCompaction> {
    const { store, summarizer, maker, judge } = this.host;
    const compaction = await compactTranscript(store.mirror, async (older) => {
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

  async #request(turn: PreparedTurn, io: TurnIo, soFar: Part[]): Promise<ModelledRequest> {
    const { maker } = this.host;
    const { projection, promptText, instructions, tools } = turn;
    // The engine is told only how much room these take.
    const pending = [promptText, ...soFar.map(({ item }) => itemText(item))].map((text) => userMessageOf(text));
    const history = (await io.beforeModelCall(pending)) ?? projection.items;
    return {
      ownTokens: countTokens(JSON.stringify(tools.map((tool) => ({ type: "function", ...tool })))),
      parts: [
        maker.ofText("instructions", instructions.map(({ text }) => text).join("\n\n")),
        ...history.map((item) => maker.of(item)),
        maker.ofText("user", promptText),
        ...soFar,
      ],
    };
  }
}
