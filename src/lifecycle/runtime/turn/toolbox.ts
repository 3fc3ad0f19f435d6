import { imagesOf, textBlock, textOf, type AgentMessage } from "../../domain/engine/messages.ts";
import { withinResultCap } from "../../domain/pressure.ts";
import { allows, type Approval, type Verdict } from "../../domain/turn/approvals.ts";
import { TOOLS } from "../../domain/turn/tool-names.ts";
import type { ToolCall, ToolResult, ToolSpec } from "../../domain/turn/tools.ts";
import { messageOf } from "../../support/errors.ts";
import type { Chat } from "../tools/chat.ts";
import type { TurnContext } from "./context.ts";
import type { TurnHooks } from "./hooks.ts";
import { windowUnderPressure } from "./pressure.ts";
import { HOST_TOOLS } from "./tool-catalog.ts";

export interface ToolboxHost extends Pick<TurnContext, "plugins" | "recorder" | "store" | "engineHost" | "harness"> {
  chat: Chat;
  hooks: TurnHooks;
  approve(approval: Approval): Promise<Verdict>;
}

/** Runs one turn's dynamic tools, with the plugins' hooks around each. */
export class Toolbox {
  readonly #host: ToolboxHost;
  /** By id, which calls may share. Each has its result if `tool_result_persist` changed that ahead of the turn's end. */
  readonly #ownCalls = new Map<string | undefined, { persisted?: AgentMessage }[]>();

  constructor(host: ToolboxHost) {
    this.#host = host;
  }

  /** A tool that fails, or is refused, gives the model an error to read. */
  async call(call: ToolCall, catalog: ToolSpec[]): Promise<ToolResult> {
    const { recorder, hooks, chat, store } = this.#host;
    const own: { persisted?: AgentMessage } = {};
    this.#ownCalls.set(call.id, [...(this.#ownCalls.get(call.id) ?? []), own]);
    let ran = call;
    const window = windowUnderPressure(this.#host, "openclaw");
    const result = await recorder
      .record("tool-call", call, async () => this.#run((ran = await this.#permitted(call, catalog))))
      .then((whole) => (window ? withinResultCap(whole, window) : whole))
      .catch((error: unknown): ToolResult => ({ content: [textBlock(messageOf(error))], isError: true }));

    const message = { role: "toolResult", ...result };
    await hooks.afterTool(ran, result.isError ? { error: textOf(message) } : { result });
    if (store.policy.persistsAtOnce) {
      const given = { ...message, toolCallId: call.id, toolName: call.name, timestamp: Date.now() };
      const persisted = await hooks.persist(given);
      if (persisted !== given) own.persisted = persisted;
    }
    if (result.isError) return result;
    if (imagesOf(message).length > 0) chat.add({ via: "media", images: imagesOf(message) });
    return call.name === TOOLS.yield ? { ...result, yields: true } : result;
  }

  /** `tool_result_persist` may change the results that we produced. Codex's own records are not ours to rewrite. */
  async persisted(messages: AgentMessage[]): Promise<AgentMessage[]> {
    const { hooks, store } = this.#host;
    const written: AgentMessage[] = [];
    for (const message of messages) {
      const own = message.role === "toolResult" && this.#ownCalls.get(message.toolCallId)?.shift();
      if (!own) written.push(message);
      else if (store.policy.persistsAtOnce) written.push(own.persisted ?? message);
      else written.push(await hooks.persist(message));
    }
    return written;
  }

  async #permitted(call: ToolCall, catalog: ToolSpec[]): Promise<ToolCall> {
    if (!catalog.some(({ name }) => name === call.name)) throw new Error(`There is no tool ${call.name}`);
    const { blockReason, approval, arguments: args = call.arguments } = await this.#host.hooks.beforeTool(call);
    if (blockReason) throw new Error(blockReason);
    if (approval && !allows(await this.#host.approve(approval))) throw new Error("The call was not approved");
    return { ...call, arguments: args };
  }

  #run(call: ToolCall): Promise<ToolResult> {
    const { plugins, store, chat } = this.#host;
    const ours = plugins.hasTool(call.name) ? undefined : HOST_TOOLS.find(({ spec }) => spec.name === call.name);
    return ours ? ours.call(call.arguments, { workspace: store.workspace, chat }) : plugins.callTool(call);
  }
}
