import { AsyncLocalStorage } from "node:async_hooks";
import { randomUUID } from "node:crypto";
import {
  dataUrlOf,
  imagesOf,
  textBlock,
  textOf,
  toolExchange,
  type AgentMessage,
} from "../../../domain/engine/messages.ts";
import type { PreparedTurn } from "../../../domain/turn/prepared.ts";
import type { Recorder } from "../../../recording/recorder.ts";
import { Serial, whenAborted } from "../../../support/async.ts";
import { messageOf } from "../../../support/errors.ts";
import type { TurnIo } from "../harness.ts";
import { approvalFor } from "./approvals.ts";
import type { v2 } from "./generated/index.ts";
import type { HookRelay } from "./hooks/relay.ts";
import { pluginCallOf, toolUseOf } from "./items.ts";
import { generatedImage } from "./media.ts";
import { NativeTools } from "./native-tools.ts";
import type { NativeTurnEnd } from "./native-turn.ts";
import { TurnObserver } from "./observer.ts";
import type { CodexAnswer, CodexRequest, Notification } from "./protocol.ts";
import type { LoadedThread, TurnTerms } from "./thread.ts";
import { hookNameOf, toToolResponse, type ToolForm } from "./tools.ts";

export interface ChatTurnHost {
  thread: LoadedThread;
  recorder: Recorder;
  relay: HookRelay;
  workspace: string;
  codexHome: string;
  terms: TurnTerms;
  toolForm: ToolForm;
}

function inputOf(text: string, message: AgentMessage): v2.UserInput[] {
  const images = imagesOf(message).map((image): v2.UserInput => ({ type: "image", url: dataUrlOf(image) }));
  return [{ type: "text", text, text_elements: [] }, ...images];
}

/** One turn of the conversation on a Codex thread: what Codex reports and asks, and how each is answered. */
export class ChatTurn {
  readonly observer = new TurnObserver();
  readonly #host: ChatTurnHost;
  readonly #turn: PreparedTurn;
  readonly #io: TurnIo;
  readonly #nativeTools: NativeTools;
  /** Codex's events arrive outside the turn's step, but what they cause belongs under it. */
  readonly #inTurn = AsyncLocalStorage.snapshot();
  /** What a notification sets off runs in order, without holding up Codex. */
  readonly #reactions = new Serial();
  readonly #runningItems = new Map<string, v2.ThreadItem>();
  readonly #steered = new Map<string, AgentMessage[]>();
  readonly #yield = new AbortController();
  readonly #ended = new AbortController();

  constructor(host: ChatTurnHost, turn: PreparedTurn, io: TurnIo) {
    this.#host = host;
    this.#turn = turn;
    this.#io = io;
    const dynamicTools = turn.tools.map((tool) => hookNameOf(tool, host.toolForm));
    this.#nativeTools = new NativeTools(io, { recorder: host.recorder, cwd: host.workspace, dynamicTools });
  }

  async run(settings: Omit<v2.TurnStartParams, "threadId" | "input">): Promise<NativeTurnEnd & { yielded?: boolean }> {
    const { thread, relay, terms } = this.#host;
    const { id: threadId, lease } = thread;
    using _hooks = relay.listen(threadId, (payload) => this.#inTurn(() => this.#nativeTools.onHook(payload)));
    const end = await thread.run({
      purpose: "turn",
      observer: this.observer,
      signal: AbortSignal.any([this.#io.signal, this.#yield.signal]),
      terms,
      onNotification: (event) => this.#inTurn(() => this.#onNotification(event)),
      onRequest: (request) => this.#inTurn(() => this.#onRequest(request)),
      start: async () => {
        const { items } = this.#turn.projection;
        if (items.length > 0)
          await lease.call("thread/inject_items", { threadId, items } as v2.ThreadInjectItemsParams);
        await lease.call("turn/start", {
          ...settings,
          threadId,
          input: inputOf(this.#turn.promptText, this.#io.userMessage),
        });
      },
    });
    this.#ended.abort();

    const { messages, unfinishedText } = this.observer;
    if (unfinishedText) messages.push({ role: "assistant", content: [textBlock(unfinishedText)] });
    await this.#reactions.idle();
    this.#nativeTools.warnOfUnasked();
    return this.#yield.signal.aborted && end.status === "interrupted"
      ? { ...end, status: "completed", yielded: true }
      : end;
  }

  #onNotification({ method, params }: Notification): void {
    if (method === "turn/started") {
      this.#io.onSteerable((messages) => this.#steer(params.turn.id, messages));
    } else if (method === "item/agentMessage/delta") {
      this.#io.onText(this.observer.unfinishedText);
    } else if (method === "item/started") {
      this.#runningItems.set(params.item.id, params.item);
      if (params.item.type === "contextCompaction") this.#react(() => this.#io.onCompaction("started"));
    } else if (method === "item/completed") {
      this.#runningItems.delete(params.item.id);
      this.#onItem(params.item);
    } else if (method === "hook/started" || method === "hook/completed") {
      const phase = method === "hook/started" ? "started" : "completed";
      this.#host.recorder.begin("codex_app_server.hook", { phase, ...params.run }).end(undefined);
    }
  }

  #onItem(item: v2.ThreadItem): void {
    const steered = item.type === "userMessage" && this.#steered.get(item.clientId ?? "");
    if (steered) {
      this.observer.messages.push(...steered);
      this.#io.onSteered(steered);
    }
    if (item.type === "contextCompaction") this.#react(() => this.#io.onCompaction("completed"));
    if (item.type === "imageGeneration") this.#react(() => this.#deliverImage(item));

    const [call, result] = [pluginCallOf(item), toolUseOf(item)?.result];
    if (!call || !result) return;
    const message = { role: "toolResult", ...result };
    for (const image of imagesOf(message)) this.#io.onImage(image);
    this.#react(() =>
      this.#io.hooks.afterTool(call, result.isError ? { error: textOf(message) } : { result: textOf(message) }),
    );
  }

  async #onRequest(request: CodexRequest): Promise<CodexAnswer | undefined> {
    if (request.method === "item/tool/call") return this.#callTool(request.params);
    if (request.method === "item/tool/requestUserInput") {
      const questions = request.params.questions.map(({ id, question, options, isSecret }) => ({
        id,
        question,
        options: options ?? [],
        isSecret,
      }));
      const answers = Object.entries(await this.#io.ask(questions)).map(
        ([id, answer]): [string, v2.ToolRequestUserInputAnswer] => [id, { answers: [answer] }],
      );
      return { answers: Object.fromEntries(answers) };
    }

    const item = "itemId" in request.params ? this.#runningItems.get(request.params.itemId) : this.#onlyMcpCall();
    const asked = approvalFor(request, { item, workspace: this.#host.workspace });
    if (!asked)
      this.#host.recorder.log({
        level: "warn",
        message: `${request.method} was refused: it is not a request that can be approved here`,
      });
    return asked && (await this.#nativeTools.approve(asked.approval, pluginCallOf(item))) ? asked.granted : undefined;
  }

  /** An elicitation does not name its call. */
  #onlyMcpCall(): v2.ThreadItem | undefined {
    const [call, ...others] = [...this.#runningItems.values()].filter(({ type }) => type === "mcpToolCall");
    return others.length === 0 ? call : undefined;
  }

  async #callTool({ callId: id, tool: name, arguments: args }: v2.DynamicToolCallParams): Promise<CodexAnswer> {
    const call = { id, name, arguments: args };
    const result = await this.#io.callTool(call);
    if (result.yields) {
      // An answer would start the next model call, so the turn is interrupted while Codex waits for it.
      this.observer.noteToolExchange(call.id, toolExchange(call, result));
      this.#yield.abort();
      await whenAborted(this.#ended.signal);
    }
    return toToolResponse(result);
  }

  async #steer(expectedTurnId: string, messages: AgentMessage[]): Promise<void> {
    const { id: threadId, lease } = this.#host.thread;
    const clientUserMessageId = randomUUID();
    this.#steered.set(clientUserMessageId, messages);
    const input = messages.flatMap((message) => inputOf(textOf(message), message));
    await lease.call("turn/steer", { threadId, expectedTurnId, clientUserMessageId, input });
  }

  async #deliverImage(item: v2.ThreadItem & { type: "imageGeneration" }): Promise<void> {
    const { recorder, codexHome, workspace } = this.#host;
    await generatedImage(item, [codexHome, workspace]).then(
      (image) => this.#io.onImage(image),
      (error: unknown) =>
        recorder.log({ level: "warn", message: `A generated image was not delivered: ${messageOf(error)}` }),
    );
  }

  #react(reaction: () => Promise<void>): void {
    void this.#reactions.run(() => this.#inTurn(reaction));
  }
}
