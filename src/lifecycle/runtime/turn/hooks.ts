import { z } from "zod";
import { imagesOf, textOf, type AgentMessage } from "../../domain/engine/messages.ts";
import { messageShape } from "../../domain/engine/shapes.ts";
import type { Approval, Verdict } from "../../domain/turn/approvals.ts";
import type { TurnOutcome } from "../../domain/turn/outcome.ts";
import type { PreparedTurn } from "../../domain/turn/prepared.ts";
import type { ToolCall } from "../../domain/turn/tools.ts";
import { isRecord } from "../../support/values.ts";
import type { NativeHooks, ToolPolicy } from "../harness/harness.ts";
import { providerOf } from "../harness/model-access.ts";
import type { TurnContext } from "./context.ts";
import type { MirroredTurn } from "./mirror-turn.ts";
import { shownTo, type PromptInput } from "./prompt.ts";

const MAX_REVISIONS = 3;

const text = z.string().optional().catch(undefined);
const count = z.number().positive().optional().catch(undefined);
const toolDecisionShape = z
  .object({
    params: z.record(z.string(), z.unknown()).optional().catch(undefined),
    block: z.coerce.boolean().optional(),
    blockReason: text,
    requireApproval: z
      .object({ title: text, description: text, timeoutMs: count, resolutionId: text })
      .nullish()
      .catch(({ input }) => (input ? {} : undefined)),
  })
  .catch({});
const finalizeShape = z
  .object({
    action: text,
    reason: text,
    retry: z.object({ instruction: text, maxAttempts: count }).optional().catch(undefined),
  })
  .catch({});
const persistShape = z.object({ message: messageShape });

/** The plugins' hooks around one turn's model calls and tools. */
export class TurnHooks implements NativeHooks {
  readonly #context: TurnContext;
  readonly #run: { runId: string; trigger: string };
  readonly #startedAt = Date.now();
  readonly #calls = new Map<string, { startedAt?: number; reported?: boolean }>();
  readonly #resolutions = new Map<Approval, ((decision: string) => Promise<void>)[]>();
  #revisions = 0;

  constructor(context: TurnContext, run: { runId: string; trigger: string }) {
    this.#context = context;
    this.#run = run;
  }

  /** A plugin whose hook fails blocks the call: it may have been about to. */
  async beforeTool(call: ToolCall): Promise<ToolPolicy> {
    this.#calls.set(call.id, { startedAt: Date.now() });
    let changed: object | undefined;
    let required: { title: string; reason?: string; timeoutMs?: number } | undefined;
    const resolutions: ((decision: string) => Promise<void>)[] = [];

    for (const plugin of this.#context.plugins.listeners("before_tool_call")) {
      const results = await plugin.run(...this.#toolEvent({ ...call, arguments: changed ?? call.arguments }));
      if (results.length === 0) return { blockReason: `The before_tool_call hook of ${plugin.id} failed` };
      for (const { params, block, blockReason, requireApproval } of results.map((each) =>
        toolDecisionShape.parse(each),
      )) {
        if (block) return { blockReason: blockReason || `The plugin ${plugin.id} blocked the call` };
        if (params) changed = Object.assign({}, changed ?? call.arguments, params);
        if (!requireApproval) continue;
        const { title = "Run this tool?", description: reason, timeoutMs, resolutionId } = requireApproval;
        required ??= { title: `${plugin.id}: ${title}`, reason, timeoutMs };
        if (resolutionId) resolutions.push((decision) => plugin.resolveApproval(resolutionId, decision));
      }
    }
    if (!required) return { arguments: changed };

    const input = changed ?? call.arguments;
    const detail = `${call.name} ${JSON.stringify(input, undefined, 2)}`;
    const approval = { ...required, detail, cwd: this.#context.store.workspace, subject: { tool: call.name, input } };
    this.#resolutions.set(approval, resolutions);
    return { arguments: changed, approval };
  }

  /** Tells the plugins that required an approval how it ended. */
  async resolved(approval: Approval, { decision }: Verdict): Promise<void> {
    await Promise.allSettled(this.#resolutions.get(approval)?.map((tell) => tell(decision)) ?? []);
  }

  async afterTool(call: ToolCall, outcome: { result?: unknown; error?: string }): Promise<void> {
    const { startedAt, reported } = this.#calls.get(call.id) ?? {};
    if (reported) return;
    this.#calls.set(call.id, { reported: true });
    const [event, context] = this.#toolEvent(call);
    await this.#fire(
      "after_tool_call",
      { ...event, ...outcome, durationMs: startedAt && Date.now() - startedAt },
      context,
    );
  }

  /** A result stays paired with its call, whatever a plugin returns. */
  async persist(original: AgentMessage): Promise<AgentMessage> {
    const { role, toolName, toolCallId, timestamp } = original;
    let message = original;
    for (const plugin of this.#context.plugins.listeners("tool_result_persist")) {
      const results = await plugin.run(
        { message, toolName, toolCallId, isSynthetic: false },
        { ...this.#run, toolName, toolCallId },
      );
      const changed = results.flatMap((result) => persistShape.safeParse(result).data?.message ?? []).at(-1);
      if (changed) message = { timestamp, ...changed, role, toolName, toolCallId };
    }
    return message;
  }

  async beforeFinalize(lastAssistantMessage: string): Promise<string | undefined> {
    const { store, engineHost } = this.#context;
    const event = {
      ...this.#identity(),
      cwd: store.workspace,
      transcriptPath: engineHost.sessionFile,
      stopHookActive: this.#revisions > 0,
      lastAssistantMessage,
    };
    const results = (await this.#fire("before_agent_finalize", event)).map((result) => finalizeShape.parse(result));
    if (results.some(({ action }) => action === "finalize")) return undefined;
    const wanted = results
      .filter(
        ({ action, retry }) =>
          action === "revise" && this.#revisions < Math.min(retry?.maxAttempts ?? Infinity, MAX_REVISIONS),
      )
      .flatMap(({ reason, retry }) => [reason, retry?.instruction].filter(Boolean));
    if (wanted.length === 0) return undefined;
    this.#revisions += 1;
    return [...new Set(wanted)].join("\n\n");
  }

  async modelInput(turn: PreparedTurn, userMessage: AgentMessage, given: PromptInput): Promise<void> {
    const historyMessages = shownTo("llm_input", this.#context.store.policy, given);
    const systemPrompt = turn.instructions.map((part) => part.text).join("\n\n");
    const input = {
      systemPrompt,
      prompt: turn.promptText,
      imagesCount: imagesOf(userMessage).length,
      tools: turn.tools,
    };
    await this.#fire("llm_input", { ...this.#identity(), ...input, historyMessages });
  }

  async modelOutput({ messages, lastCallUsage: usage }: TurnOutcome): Promise<void> {
    const { harness, engineHost } = this.#context;
    const replies = messages.filter((message) => message.role === "assistant" && textOf(message) !== "");
    const output = { assistantTexts: replies.map(textOf), lastAssistant: replies.at(-1), usage };
    const runtime = {
      harnessId: harness.id,
      resolvedRef: engineHost.modelRef,
      contextTokenBudget: engineHost.tokenBudget,
    };
    await this.#fire("llm_output", { ...this.#identity(), ...output, ...runtime });
  }

  async agentEnd({ status, error }: TurnOutcome, input: PromptInput, mirrored: MirroredTurn): Promise<void> {
    const { messagesSnapshot: all, prePromptMessageCount: count } = mirrored;
    const earlier = shownTo("agent_end", this.#context.store.policy, { ...input, history: all.slice(0, count) });
    const messages = [...earlier, ...all.slice(count)];
    const outcome = { success: status === "completed", error, durationMs: Date.now() - this.#startedAt };
    await this.#fire("agent_end", { runId: this.#run.runId, messages, ...outcome });
  }

  #fire(name: string, event: object, hookContext: object = this.#run): Promise<unknown[]> {
    return this.#context.plugins.runHook(name, event, hookContext);
  }

  #identity(): object {
    const { engineHost, store } = this.#context;
    const { sessionId, sessionKey } = engineHost.target;
    return {
      runId: this.#run.runId,
      sessionId,
      sessionKey,
      provider: providerOf(store.setup),
      model: store.setup.model,
    };
  }

  #toolEvent({ id: toolCallId, name: toolName, arguments: args }: ToolCall): [event: object, context: object] {
    const params = isRecord(args) ? args : {};
    return [
      { toolName, toolCallId, params, runId: this.#run.runId },
      { ...this.#run, toolName, toolCallId },
    ];
  }
}
