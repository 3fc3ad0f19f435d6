import {
  imagesOf,
  textBlock,
  toolExchange,
  userMessageOf,
  type AgentMessage,
} from "../../../domain/engine/messages.ts";
import { projectAsItems } from "../../../domain/projection/items.ts";
import { itemText, type HistoryItem } from "../../../domain/requests/items.ts";
import { isOverflow } from "../../../domain/requests/overflow.ts";
import type { TurnOutcome } from "../../../domain/turn/outcome.ts";
import type { PreparedTurn } from "../../../domain/turn/prepared.ts";
import { messageOf } from "../../../support/errors.ts";
import { parseRecord } from "../../../support/values.ts";
import type { ModelCall, ModelReply } from "../apis/api.ts";
import type { TurnIo } from "../harness.ts";

const MAX_CALLS = 100;
const MAX_OVERFLOWS = 3;

type CallModel = (call: Pick<ModelCall, "instructions" | "tools" | "input">) => Promise<ModelReply>;

/** One turn of the built-in runtime: calls the model and runs its tools until it has answered. */
export class ModelLoop {
  readonly #io: TurnIo;
  readonly #callModel: CallModel;
  readonly #outcome: Omit<TurnOutcome, "status"> = { messages: [] };
  /** What follows the prompt in the next request: the turn's messages, and what a plugin asked to have revised. */
  readonly #context: AgentMessage[] = [];
  readonly #steered: AgentMessage[][] = [];
  #turn: PreparedTurn;
  #overflows = 0;

  constructor(turn: PreparedTurn, io: TurnIo, callModel: CallModel) {
    this.#turn = turn;
    this.#io = io;
    this.#callModel = callModel;
  }

  async run(): Promise<TurnOutcome> {
    this.#io.onSteerable(async (batch) => void this.#steered.push(batch));
    try {
      for (let calls = 0; calls < MAX_CALLS; calls += 1) {
        if (await this.#advance()) return { ...this.#outcome, status: "completed" };
      }
      throw new Error(`The turn passed the limit of ${MAX_CALLS} model calls`);
    } catch (error) {
      if (this.#io.signal.aborted) return { ...this.#outcome, status: "interrupted" };
      return { ...this.#outcome, status: "failed", error: messageOf(error) };
    }
  }

  /** One model call and its tools. Resolves with whether the turn is over. */
  async #advance(): Promise<boolean> {
    for (const batch of this.#steered.splice(0)) {
      this.#add(...batch);
      this.#io.onSteered(batch);
    }
    const { items: all, usage, stopReason } = await this.#ask();
    // A call that was cut off would run with half its arguments.
    const items = stopReason === "length" ? all.filter(({ type }) => type !== "function_call") : all;
    this.#outcome.lastCallUsage = usage;
    for (const item of items) {
      await this.#take(item, stopReason);
      if (this.#outcome.yielded) return true;
    }
    if (items.some(({ type }) => type === "function_call") || this.#steered.length > 0) return false;

    const reply = items.findLast(({ type }) => type === "message");
    const revision = await this.#io.hooks.beforeFinalize(reply ? itemText(reply) : "");
    if (revision) this.#context.push(userMessageOf(revision));
    return !revision;
  }

  /** After an overflow the history is built again, and the tools that have run keep their results. */
  async #ask(): Promise<ModelReply> {
    const { projection, promptText, instructions, tools } = this.#turn;
    const prompt = userMessageOf(promptText, imagesOf(this.#io.userMessage));
    const history = (await this.#io.beforeModelCall([prompt, ...this.#context])) ?? projection.items;
    try {
      return await this.#callModel({
        instructions: instructions.map(({ text }) => text).join("\n\n"),
        tools: tools as ModelCall["tools"],
        input: [...history, ...projectAsItems([prompt, ...this.#context]).items],
      });
    } catch (error) {
      const rebuilt = isOverflow(error) && ++this.#overflows <= MAX_OVERFLOWS && (await this.#io.onOverflow());
      if (!rebuilt) throw error;
      this.#turn = rebuilt;
      return this.#ask();
    }
  }

  async #take(item: HistoryItem, stopReason: ModelReply["stopReason"]): Promise<void> {
    if (item.type === "function_call") {
      this.#io.signal.throwIfAborted();
      const call = { id: item.call_id, name: item.name, arguments: parseRecord(item.arguments) ?? {} };
      const result = await this.#io.callTool(call);
      this.#add(...toolExchange(call, result));
      this.#outcome.yielded = result.yields;
    } else if (item.type === "message") {
      this.#add({ role: "assistant", content: [textBlock(itemText(item))], stopReason });
    } else if (item.type === "reasoning" && itemText(item) !== "") {
      this.#add({ role: "assistant", content: [{ type: "thinking", thinking: itemText(item) }], stopReason: "stop" });
    }
  }

  #add(...messages: AgentMessage[]): void {
    this.#outcome.messages.push(...messages);
    this.#context.push(...messages);
  }
}
