import { setTimeout as delay } from "node:timers/promises";
import { z } from "zod";
import type { ContextEngine } from "../../domain/engine/contract.ts";
import { blocksOf, type AgentMessage } from "../../domain/engine/messages.ts";
import { checkResult, messageShape } from "../../domain/engine/shapes.ts";
import type { CommandHelp } from "../../domain/turn/commands.ts";
import { CONVERSATION_HOOKS } from "../../domain/turn/hook-names.ts";
import type { ToolCall, ToolResult, ToolSpec } from "../../domain/turn/tools.ts";
import { InputError, messageOf } from "../../support/errors.ts";
import { isRecord } from "../../support/values.ts";
import { BUILTIN_ENGINES } from "../engines/index.ts";
import { providerOf } from "../harness/model-access.ts";
import { requireSound, type DeclaredPlugin } from "./declared.ts";
import { PluginLoader, type LoaderServices, type PluginStatus } from "./loader.ts";
import type { Plugin } from "./plugin.ts";

const QUIET_POLL_MS = 40;
/** Background work pauses between its model calls, so one idle look is not enough. */
const QUIET_POLLS = 3;

const commandReplyShape = z.object({ text: z.string() }).catch({ text: "The command returned no text." });

export interface HookListener {
  id: string;
  /** One result for each of its handlers, or none at all when one of them failed. */
  run(event: object, context?: object): Promise<unknown[]>;
  resolveApproval(resolutionId: string, decision: string): Promise<void>;
}

/** What a session's engine and plugins offer a turn: an engine, tools, hooks and commands. */
export class PluginSet {
  readonly #services: LoaderServices;
  readonly #loader: PluginLoader;
  #toolOwners = new Map<string, Plugin>();

  constructor(services: LoaderServices) {
    this.#services = services;
    this.#loader = new PluginLoader(services);
  }

  get engine(): ContextEngine {
    return this.#loader.engine;
  }

  /** Undefined for a built-in engine. */
  get engineOwner(): Plugin | undefined {
    return this.#loader.owner;
  }

  get isEngineSetAside(): boolean {
    return this.#services.store.policy.setsAsideAfterCompact && this.engineOwner?.isSetAside === true;
  }

  legacyEngine(): ContextEngine {
    return this.#loader.legacy();
  }

  get commands(): CommandHelp[] {
    return this.#loader.plugins.flatMap(({ registration }) => registration.commands);
  }

  get statuses(): PluginStatus[] {
    return this.#loader.statuses;
  }

  /** Whether their commands are known, which they are only from running. */
  get areKnown(): boolean {
    const { engine, pluginPaths } = this.#services.store.setup;
    return this.#loader.plugins.length > 0 || (pluginPaths.length === 0 && BUILTIN_ENGINES.has(engine));
  }

  survey(): Promise<void> {
    return this.#loader.survey();
  }

  /** Before a command: whatever fails to load is recorded, and the command goes on without it. */
  async prepare(signal: AbortSignal): Promise<void> {
    await this.#loader.sync(signal, { withEngine: !this.#services.store.policy.enginePerJob });
  }

  /** Likewise before a job that calls the engine. Resolves with whether that loaded. */
  async prepareEngine(signal: AbortSignal): Promise<boolean> {
    await this.#loader.sync(signal);
    return !this.#loader.declared.some(({ isEngine, failure }) => isEngine && failure);
  }

  /** Throws the failure of any plugin that `matters`, when they were last prepared. */
  require(matters: (plugin: DeclaredPlugin) => boolean): void {
    requireSound(this.#loader.declared.filter(matters));
  }

  async tools(): Promise<ToolSpec[]> {
    const owners = new Map<string, Plugin>();
    const tools: ToolSpec[] = [];
    for (const plugin of this.#loader.plugins) {
      const warn = (message: string): void =>
        this.#services.recorder.log({ level: "error", message, source: plugin.source.id });
      const offered = await plugin.call("listTools", { context: this.#context() }).catch((error: unknown) => {
        warn(`Its tools could not be listed: ${messageOf(error)}`);
        return [];
      });
      for (const tool of offered) {
        if (owners.has(tool.name)) warn(`The tool name ${tool.name} is already taken`);
        else tools.push(tool);
        owners.set(tool.name, owners.get(tool.name) ?? plugin);
      }
    }
    this.#toolOwners = owners;
    return tools;
  }

  hasTool(name: string): boolean {
    return this.#toolOwners.has(name);
  }

  async callTool(call: ToolCall): Promise<ToolResult> {
    const returned = await this.#toolOwners
      .get(call.name)
      ?.call("callTool", { ...call, context: this.#context() }, true);
    const fields =
      isRecord(returned) && "content" in returned
        ? returned
        : { content: typeof returned === "string" ? returned : JSON.stringify(returned) };
    const message = checkResult(call.name, messageShape, { ...fields, role: "toolResult" });
    return { content: blocksOf(message), isError: message.isError === true };
  }

  /** The plugins that have a hook and may be given it. */
  listeners(name: string): HookListener[] {
    const isGated = CONVERSATION_HOOKS.includes(name);
    const withheld = this.#services.store.policy.withheldFromHooks[name] ?? [];
    const told = (event: object): object =>
      Object.fromEntries(Object.entries(event).filter(([field]) => !withheld.includes(field)));
    return this.#loader.plugins
      .filter(({ registration }) => registration.hooks.includes(name))
      .filter(({ settings }) => !isGated || settings.hooks?.allowConversationAccess !== false)
      .map((plugin) => ({
        id: plugin.source.id,
        run: (event, context) => plugin.runHook(name, told(event), { ...this.#context(), ...context }),
        resolveApproval: (resolutionId, decision) => plugin.call("resolveApproval", { resolutionId, decision }),
      }));
  }

  /** Runs a hook in every plugin that has it, and returns what the handlers returned. */
  async runHook(name: string, event: object, context?: object): Promise<unknown[]> {
    const results: unknown[] = [];
    for (const listener of this.listeners(name)) results.push(...(await listener.run(event, context)));
    return results;
  }

  /** A count that nobody has made is -1, as in OpenClaw. */
  async announceCompaction(phase: "started" | "completed", messages?: AgentMessage[], more?: object): Promise<void> {
    const event = { messageCount: messages?.length ?? -1, sessionFile: this.#services.engineHost.sessionFile };
    if (phase === "started") await this.runHook("before_compaction", { ...event, messages, ...more });
    else await this.runHook("after_compaction", { ...event, compactedCount: -1, ...more });
  }

  async runCommand(name: string, args: string): Promise<{ text: string }> {
    const owner = this.#loader.plugins.find(({ registration }) =>
      registration.commands.some((command) => command.name === name),
    );
    if (!owner) throw new InputError(`There is no command /${name}. /help lists them.`);
    const { engineHost } = this.#services;
    const typed = {
      args: args || undefined,
      commandBody: `/${name} ${args}`.trim(),
      channel: "webchat",
      isAuthorizedSender: true,
    };
    const context = { ...this.#context(), ...typed, runtimeContext: engineHost.paramsFor(this.engine).runtimeContext };
    return commandReplyShape.parse(await owner.call("runCommand", { name, context }, true));
  }

  /** Waits until no plugin has work running. False if one still has at the time limit. */
  async quiet(signal?: AbortSignal, pollMs = QUIET_POLL_MS): Promise<boolean> {
    const { plugins } = this.#loader;
    const deadline = Date.now() + this.#services.store.setup.quietTimeoutSeconds * 1000;
    for (let idlePolls = 0; plugins.length > 0 && idlePolls < QUIET_POLLS;) {
      if (Date.now() > deadline || signal?.aborted) return false;
      await delay(pollMs);
      const busy = await Promise.all(plugins.map((plugin) => plugin.isBusy()));
      idlePolls = busy.includes(true) ? 0 : idlePolls + 1;
    }
    return true;
  }

  close(): Promise<void> {
    return this.#loader.close();
  }

  #context(): object {
    const { engineHost, store } = this.#services;
    const { agentId, sessionId, sessionKey } = engineHost.target;
    const model = {
      modelProviderId: providerOf(store.setup),
      modelId: store.setup.model,
      contextTokenBudget: engineHost.tokenBudget,
    };
    return { agentId, sessionId, sessionKey, ...engineHost.dirs, ...model, trigger: "user" };
  }
}
