import type { Usage } from "../../../domain/engine/contract.ts";
import type { AgentMessage } from "../../../domain/engine/messages.ts";
import { toUsage } from "../../../domain/requests/responses.ts";
import { mirrorMessagesOf, thinkingMessage } from "./items.ts";
import type { Notification } from "./protocol.ts";

export interface ObservedCompaction {
  startedAt: number;
  /** A compaction that fails or is interrupted never completes its item. */
  completedAt?: number;
  usage?: Usage;
}

/** Collects what Codex reports during one turn. */
export class TurnObserver {
  readonly messages: AgentMessage[] = [];
  readonly compactions: ObservedCompaction[] = [];
  /** One for each model call that was not a compaction's. */
  readonly usages: Usage[] = [];
  contextWindow?: number;
  /** Text that is streaming in and has not become an item yet. */
  unfinishedText = "";
  readonly #noted = new Set<string>();

  /** Takes these messages for an item, in place of whatever Codex goes on to report of it. */
  noteToolExchange(itemId: string, messages: AgentMessage[]): void {
    this.#noted.add(itemId);
    this.messages.push(...messages);
  }

  observe({ method, params }: Notification): void {
    const last = this.compactions.at(-1);
    const compacting = last?.completedAt === undefined ? last : undefined;

    if (method === "item/agentMessage/delta") {
      this.unfinishedText += params.delta;
    } else if (method === "item/started" && params.item.type === "agentMessage") {
      // Codex drops what a broken attempt had streamed, and does not always announce the retry.
      this.unfinishedText = "";
    } else if (method === "item/started" && params.item.type === "contextCompaction") {
      this.compactions.push({ startedAt: Date.now() });
    } else if (method === "item/completed" && params.item.type === "contextCompaction") {
      if (compacting) compacting.completedAt = Date.now();
    } else if (method === "item/completed" && !this.#noted.has(params.item.id)) {
      if (params.item.type === "agentMessage") this.unfinishedText = "";
      this.messages.push(
        ...mirrorMessagesOf(params.item).map((message) => ({ ...message, timestamp: params.completedAtMs })),
      );
    } else if (method === "turn/plan/updated") {
      const steps = params.plan.map(({ step, status }) => `- [${status}] ${step}`);
      this.messages.push(thinkingMessage(["Plan:", params.explanation, ...steps].filter(Boolean).join("\n")));
    } else if (method === "thread/tokenUsage/updated") {
      const { inputTokens: input, outputTokens: output, cachedInputTokens: cached } = params.tokenUsage.last;
      const usage = toUsage({ input, output, cached, written: params.tokenUsage.last.cacheWriteInputTokens });
      this.contextWindow = params.tokenUsage.modelContextWindow ?? undefined;
      // Around a compaction Codex also sends estimates, which have no input count.
      if (input > 0 && compacting) compacting.usage = usage;
      else if (input > 0) this.usages.push(usage);
    }
  }
}
